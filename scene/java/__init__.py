"""What the block and item models of Java Edition need of the scene."""
