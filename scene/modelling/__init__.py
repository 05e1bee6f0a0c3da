"""The tools that build a model by numbers: cubes and pivots in pixels, new bones, mirrored limbs and merged models."""
