"""The steps of an export that only held items and armour have."""
