"""The last steps of a job: exporting a finished pack, sending it to the game, and what to do next."""
