"""What a held item and a set of armour need beyond their geometry."""
