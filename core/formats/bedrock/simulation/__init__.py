"""Runs a whole client entity or attachable frame by frame, by the game's rules.

`packs` finds the definition that wins, and `definition` reads all that it names. `entity` steps one entity: it sets the
inputs (`inputs`, `scenarios`), runs the scripts in its `scope`, has its clips and controllers add to a `pose`
(`playback`), and runs its render controllers (`layers`). `stage` adds the holder of an attachable, and `holder` is
the one for packs that have no player. Each step gives a `Frame`.
"""
