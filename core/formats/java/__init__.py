"""The block and item models of Java Edition, and the resource packs around them."""
