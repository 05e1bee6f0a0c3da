"""The Epic Fight and TiedUp settings of a scene, and the biped starter."""
