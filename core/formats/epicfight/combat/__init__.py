"""The files that tie Epic Fight's clips to weapons, mobs and armour."""
