"""What a model remembers of the Blockbench project that it was imported from."""
