"""Every kind of finding, with its severity and its usual remedy. Scripts match on the names, so those never change.

A finding passes `remedy=` where the usual one does not fit.
"""

from .findings import Code, Severity

ALL: dict[str, Code] = {}
"""Every code, by its name."""


def _define(severity: Severity, name: str, remedy: str, fixable: bool) -> Code:
    ALL[name] = Code(name, severity, remedy, fixable)
    return ALL[name]


def _error(name: str, remedy: str, fixable: bool = False) -> Code:
    return _define(Severity.ERROR, name, remedy, fixable)


def _warning(name: str, remedy: str, fixable: bool = False) -> Code:
    return _define(Severity.WARNING, name, remedy, fixable)


def _info(name: str, remedy: str = "") -> Code:
    return _define(Severity.INFO, name, remedy, False)


# The rig
NO_ARMATURE = _error(
    "no-armature",
    "Click Rig from Objects in the sidebar, or pass --fix. Or start anew with Add > Blockrig.",
    fixable=True,
)
SEVERAL_ARMATURES = _error(
    "several-armatures", "Select a part of the model that you mean, or name its armature with --armature."
)
UNKNOWN_ARMATURE = _error("unknown-armature", "Name an armature object of this scene.")
NESTED_ARMATURE = _error(
    "nested-armature", "Join the armatures (Ctrl+J), or clear the inner one's parent and export it alone."
)
NO_BONES = _error("no-bones", "Parent an object to a bone (Ctrl+P > Bone).")
BONE_NAME_CLASH = _error("bone-name-clash", "Rename one of them.")
NOT_FINITE = _error(
    "non-finite-transform", "Give it a location, rotation and scale that are ordinary numbers, well under a million."
)
FLAT_ARMATURE = _error("flat-armature", "Give the armature object a scale other than zero on every axis.")
BONES_LEFT_OUT = _info("bones-left-out", "To export such a bone, parent an object to it.")
NEWER_DATA = _warning("newer-data", "Update Blockrig.")
ODD_SIZE = _warning("odd-size", "One Blender unit is one block. Unless you mean that size, scale the armature object.")
FIXED = _info("fixed")
OPTION_IGNORED = _info("option-ignored", "Leave the option out, or choose a target that uses it.")

# Objects
NOT_BONE_PARENTED = _error("not-bone-parented", "Click Fix to parent it to a bone, or export with --fix.", fixable=True)
PARENTED_TO_EMPTY = _error(
    "parented-to-empty", "Click Fix to parent it straight to a bone, or export with --fix.", fixable=True
)
NOT_CUBOID = _error(
    "not-a-cuboid",
    "In the Tools panel, click Cubify, or Make Cuboid if it is nearly a box. For Bedrock, Poly Mesh is another choice.",
)
BLENDED_WEIGHTS = _warning("blended-weights", "Weight each cube fully to one bone.")
OBJECT_LEFT_OUT = _warning(
    "object-left-out", "To export it, parent it to a bone. To leave it out on purpose, disable it in renders."
)
LOOSE_MESH = _warning(
    "loose-mesh",
    "Click Fix to parent it to that bone, or export with --fix. To leave it out on purpose, disable it in renders.",
    fixable=True,
)
OBJECTS_IGNORED = _info("objects-ignored")
OBJECT_ANIMATED = _warning("object-animated", "Give it a bone of its own, and animate that bone.")
SHAPE_KEYS = _warning("shape-keys", "Move the cubes with bones instead.")
PART_CHANGES = _warning("part-changes", "Make that motion with bones, or apply or remove what causes it.")
MATERIAL_CHANGES = _warning(
    "material-changes", "Remove what animates the material. To hide a part, scale its bone to zero."
)
MODIFIER_DIFFERS = _warning("modifier-differs", "Switch the modifier on or off for both viewport and render.")
NO_CUBES = _warning("no-cubes", "Parent meshes to the bones (Ctrl+P > Bone).")
INWARD_FACES = _info(
    "inward-faces", "To see the same in Blender, go into Edit Mode and use Mesh > Normals > Recalculate Outside."
)
INFLATE_TOO_LARGE = _warning(
    "inflate-too-large", "Under Model > Advanced, lower its Inflate to half of the cube's thinnest side, or less."
)
LOCATOR_NAME_CLASH = _error("locator-name-clash", "Rename one of them.")
POLY_MESH_DEPRECATED = _warning("poly-mesh-deprecated", "Rebuild it from boxes if you can.")
POLY_MESH_UNSUPPORTED = _error(
    "poly-mesh-unsupported", "Rebuild it from boxes, or disable it in renders to leave it out."
)

# Textures
INVALID_UV = _warning("invalid-uv", "Click Fix UV in the Tools panel, or export with --fix.", fixable=True)
TURNED_UV = _warning("turned-uv", "Click Fix UV in the Tools panel, or export with --fix.", fixable=True)
NO_UV_MAP = _warning("no-uv-map", "Click Unwrap in the Tools panel.")
NO_UV_AREA = _warning("no-uv-area", "Select the object and click Unwrap in the Tools panel, or unwrap it in Edit Mode.")
CLEAR_FACES = _warning("clear-faces", "Paint those texels. To leave a face out on purpose, delete it.")
BLANK_FACES = _info("blank-faces", "If one of those faces should show, paint it.")
ALPHA_DIFFERS = _warning("alpha-differs", "Choose another Material in the Pack panel, or change the paint.")
ALPHA_UNUSED = _info("alpha-unused", "To make them see-through, plug the image's Alpha into the shader's Alpha.")
PAINT_UNSAVED = _info(
    "paint-unsaved", "Save the .blend, which then holds the paint. Or use Image > Save in the Image Editor."
)
PAINT_KEPT = _warning(
    "paint-kept", "To get the paint back, open the file with Image > Replace. To use Blender's image, delete the file."
)
SEVERAL_TEXTURES = _warning(
    "several-textures", "Export a pack, which bakes one texture. Or gather the paint with Unwrap in the Tools panel."
)
TEXTURE_MAPPING = _warning(
    "texture-mapping", "Export a pack, which bakes a texture. Or unplug the Vector input of the Image Texture node."
)
COLOURS_NOT_BAKED = _warning(
    "colours-not-baked", "Export a pack, which bakes a texture. Or plug an image straight into Base Color."
)
NO_MATERIAL = _info("no-material", "Give them a material.")
CANNOT_BAKE = _warning("cannot-bake", "In the material, take those nodes out of the base colour and the alpha.")
MISSING_TEXTURE = _warning(
    "missing-texture",
    "Use File > External Data > Find Missing Files, or enter the size as Texture (auto) in the Model panel.",
)

# Clips
NO_CLIPS = _error("no-clips", "Key a bone, or switch a clip on in the Clips panel.")
NOT_ANIMATED = _info(
    "not-animated",
    "To animate it, key a bone. For motion that is in no action, click Add Scene Clip under Clips > Advanced > Scene "
    "and NLA Clips.",
)
ACTION_SKIPPED = _info(
    "action-skipped",
    "To export it all the same, tick it under Clips > Advanced > Other Clips, or name it with --action.",
)
SLOT_LEFT_OUT = _warning(
    "slot-left-out", "Move those keys to the armature's slot or to an action of their own, or delete the slot."
)
TRACK_NOT_PAIRED = _warning(
    "track-not-paired", "In the Nonlinear Animation editor, give each track the name of the clip that it is for."
)
UNKNOWN_ACTION = _error("unknown-action", "Name an action that keys this armature.")
CLIP_NAME_CLASH = _error("clip-name-clash", "In the Clips panel, give one of them another Name, or switch it off.")
CLIP_TOO_LONG = _error("clip-too-long", "Delete the stray keys, or give the action a Manual Frame Range.")
WIDE_ROTATION = _error(
    "wide-rotation", "Add keys so that each turn is under 180°, or set 180° Turns to Split in the Export panel."
)
WIDE_ROTATION_SPLIT = _info("wide-rotation-split")
WIDE_ROTATION_IN_TICK = _error("wide-rotation-in-tick", "Slow the turn down to under 180° in a twentieth of a second.")
UNKEYED_POSE = _warning("unkeyed-pose", "Key the bone, clear its pose, or use Pose > Apply > Apply Pose as Rest Pose.")
UNKEYED_SETTING = _warning("unkeyed-setting", "Key it in this clip too.")
MOTION_OUTSIDE_CLIP = _warning(
    "motion-outside-clip",
    "Give the action a Manual Frame Range, or click Add Scene Clip under Clips > Advanced > Scene and NLA Clips.",
)
DEAD_KEYS = _warning("dead-keys", "Give the bone back its name or its rotation mode, or delete those keys.")
MOSTLY_LOST = _warning(
    "mostly-lost", "Import it along with the model that it was made for, or select that model first."
)
DRIVER_FAILED = _error(
    "driver-failed", "Repair the driver. If it needs Python, allow the file's scripts, or export with --run-scripts."
)
POSE_NOT_HELD = _warning(
    "pose-not-held", "Scale the parents evenly and above zero, or set the bone's Inherit Scale to Full."
)
OVER_TOLERANCE = _warning("over-tolerance", "Smooth or slow the motion there, or raise the clip's Tolerance.")
LOOP_SEAM = _warning("loop-seam", "Copy the first pose to the last frame, or set the clip's Loop to Once.")
COULD_LOOP = _info(
    "could-loop", "If it is meant to repeat, set the clip's Loop to Loop, or tick the action's Cyclic Animation."
)
EVENT_LEFT_OUT = _warning(
    "event-left-out", "In the clip's Events, give it an Effect and a Marker within the clip, or remove it."
)
UNKNOWN_LOCATOR = _warning(
    "unknown-locator", "In the clip's Events, pick one of the model's locators, or clear the field."
)
UNKNOWN_BONE = _warning("unknown-bone", "Pick one of the model's bones, or remove the entry.")
UNSUPPORTED_SETTING = _warning("unsupported-setting", "Clear the setting, or do without it in this game.")
GEOMETRY_MISMATCH = _error("geometry-mismatch", "Export the geometry again, and then the animation.")
STALE_CLIPS = _warning("stale-clips", "Export those clips again.")

# Bedrock packs
BAD_IDENTIFIER = _error("bad-identifier", "Write it as namespace:name, with only a-z, 0-9, _, - and full stops.")
WRONG_PACK_KIND = _error("wrong-pack-kind", "Choose a kind of pack that this target has.")
REPLACES_VANILLA = _warning(
    "replaces-vanilla", "Give the model another Name in the Model panel, unless you mean to restyle the game's own."
)
NEEDS_BEHAVIOR_PACK = _info(
    "needs-behavior-pack", "Unless you have your own, tick Behaviour Pack in the Pack panel, or pass --behavior-pack."
)
TEMPLATE_TEXTURE = _info(
    "template-texture", "Paint on that file, or click Unwrap in the Tools panel and paint in Blender."
)
NO_CONDITION = _info("no-condition", "To have a clip play by itself, set its Role or its Play When in the Clips panel.")
STRIDE = _info("stride", "If the feet slide in the Simulate panel, type another Stride in the Clips panel.")
FEET_SLIDE = _info("feet-slide", "To tie it to the distance all the same, type its Stride in the Clips panel.")
DEATH_IN_THE_GAME = _info("death-in-the-game", "Keep the clip within a second, and leave the falling over to the game.")
NO_HEAD = _warning("no-head", "In the Mob panel, choose an exported bone as the Head, or set Head Looks to Off.")
PRESET_GUESSED = _info("preset-guessed", "If that is wrong, choose a Preset and Moves By in the Mob panel.")
PLAYS_ONCE = _info(
    "plays-once",
    "Set the clip's Loop to Loop. Or set its Play When, so that it starts each time the condition comes true.",
)
HOLD_ADDS_UP = _warning(
    "hold-adds-up", "Key that turn on a bone below the root, or set Held As to As Modelled in the Pack panel."
)
PIECE_MISSING = _info(
    "piece-missing",
    "Model them on the bones of Add > Blockrig > Player, or set an object's Piece under Model > Advanced.",
)
BAD_GRAPH = _error("bad-graph", "Open the graph from the States panel, and correct it.")
ODD_GRAPH = _warning("odd-graph", "Open the graph from the States panel, and link or delete that part of it.")
SHARED_CONTROLLER = _info("shared-controller")
SLOT_GUESSED = _info("slot-guessed", "If that is wrong, set Slot in the Pack panel.")
OUTRANKED = _warning(
    "outranked", 'Set "min_engine_version" in this file and in the manifest to at least that of the game\'s entity.'
)
COMMAND_IGNORED = _warning(
    "command-ignored", "Put it into the timeline of a behaviour pack's animation, and remove it from the clip's Events."
)
LEFT_BEHIND = _info("left-behind")
ID_CHANGED = _warning("id-changed", "If these are two models, give each its own Name in the Model panel.")
DEFINED_TWICE = _warning("defined-twice", "Delete or rename one of the two, because the game uses only one.")
OTHER_EDITION = _warning("other-edition", "Give each edition a folder of its own.")
LEFT_OVER = _warning("left-over", "Click Fix, or export with --fix, to remove it from the pack.", fixable=True)
EFFECT_NOT_MAPPED = _warning(
    "effect-not-mapped", "In the clip's Events, set Game's Name to the id of a sound or a particle."
)
SLOT_ON_ARMOR = _warning(
    "slot-on-armor", "Under Model > Advanced, set its Binding to the name of one of the humanoid's bones."
)
UNUSUAL_BINDING = _warning(
    "unusual-binding",
    "Unless it is for a holder of your own, open the menu beside Binding and choose The Hand That Holds It or a bone.",
)
FOLLOWS_HOLDER = _warning("follows-holder", "Rename the bone.")
OUTSIDE_SLOT = _warning(
    "outside-slot", "Choose another Slot in the Pack panel, or rename the bone, or set its Binding."
)
NOT_WORN = _warning("not-worn", "Parent it to one of those, or to the head, the body or a limb of the humanoid.")
MOVED_ON_HOLDER = _warning("moved-on-holder", "Model it where it is worn, with the pivots of Add > Blockrig > Player.")
EQUIPMENT_HIDDEN = _warning("equipment-hidden", "Click Add Missing Bones under Pack > Equipment.")
BAD_VARIANT = _error(
    "bad-variant", "Give each variant its own Name and a Show When, and set its Variant Of to the main model."
)
BLOCK_TOO_LARGE = _error(
    "block-too-large", "Shrink it or move it. The armature's origin is the centre of the block's bottom."
)
DANGLING_REFERENCE = _error("dangling-reference", "Correct the name, or add what is missing to the pack.")
UNKNOWN_NAME = _warning("unknown-name", "Correct the name, unless another pack, a mod or a newer game has it.")
LINKS_NOT_CHECKED = _info("links-not-checked", "Check the .mcaddon, or the folder that has both packs.")
CANNOT_ACT = _warning("cannot-act", "Add that component to the entity, or to the group that has the goal.")
HIDDEN_TEXTURE = _warning("hidden-texture", "Delete the one of the two files that you do not want.")
MAY_DANGLE = _warning("may-dangle", "Correct the name, unless the game or another pack has it.")
UNUSED_TRACK = _warning("unused-track", "Correct the bone's name, or remove it from the clip.")
PLAYS_DIFFERENTLY = _warning("plays-differently", "Import the file and export it again, or correct it by hand.")
HAND_EDIT_WINS = _warning(
    "hand-edit-wins", "To use Blender's value, delete the file and export again, or change the value in the file."
)
HAND_EDIT_KEPT = _info("hand-edit-kept")
HAND_EDIT_REPLACED = _warning("hand-edit-replaced", "Copy what you still need from the backup, then delete it.")

# Epic Fight and TiedUp
SEVERAL_ROOTS = _error(
    "several-roots", "Click Fix to parent them to one root bone, or export with --fix.", fixable=True
)
TOO_MANY_JOINTS = _error("too-many-joints", "Switch Deform off on the bones that carry nothing.")
NOT_THE_BIPED = _warning("not-the-biped", "Give the bones the names of the biped's 20 joints, in the same letter case.")
BIPED_REST_DIFFERS = _warning(
    "biped-rest-differs",
    "Animate on the rig from Add > Blockrig > Epic Fight Biped, and do not turn or scale its object.",
)
MOVEMENT_PLAYS_STATIC = _warning(
    "movement-plays-as-static", "Set the clip's Class to Static, or accept that it plays at a fixed pace."
)
ACTION_NEVER_LOOPS = _warning("action-never-loops", "Set the clip's Class to Static, or its Loop to Once.")
PAST_THE_END = _warning("past-the-end", "Move it into the clip, or make the clip longer.")
KEYS_CUT_OFF = _warning("keys-cut-off", "Raise the End of the action's Manual Frame Range, or untick that range.")
WEAK_HIT = _warning("weak-hit", "Move the markers of the hit onto the swing, or click Suggest Phases.")
WRONG_SIDE = _warning("wrong-side", "Set the event's Side to Both.")
BAD_MOVE_SET = _error("bad-move-set", "Correct that in the Move Set or the Mob panel.")
ODD_MOVE_SET = _warning("odd-move-set", "Correct that in the Move Set or the Mob panel, or in the file.")
HIT_LANDS = _info("hit-lands")
HIT_MISSES = _info(
    "hit-misses", "To try another distance, pass --set distance=BLOCKS, or change Dummy At in the sidebar."
)
COORD_IGNORED = _warning(
    "coord-ignored", "Key only the location of Coord, in a clip of the class Action. Put other motion on the root bone."
)
BETWEEN_TICKS = _info(
    "between-ticks", "To see in Blender what the game shows, work at 20 fps with linear keys on whole frames."
)
LENGTH_ON_TICK = _info("length-on-tick", "Make the clip a whole number of twentieths of a second long.")
MESH_JOINTS_CHANGED = _warning("mesh-joints-changed", "Export that mesh again for the new joints.")
NO_CONSTRUCTOR = _error(
    "no-constructor", "Run blockrig check with --fix, unless a mod registers the clip from Java.", fixable=True
)
BAD_CONSTRUCTOR = _error("bad-constructor", "Correct it, or delete it and run blockrig check with --fix.")
JOINT_MISCASED = _warning("joint-miscased", "Rename the bone.")
JOINT_MISPARENTED = _warning("joint-misparented", "Give the bone the parent that it has in the biped.")
UNKNOWN_JOINT = _error("unknown-joint", "Pick one of the armature's joints.")
BAD_MARKER = _error(
    "bad-marker", "Add or move the marker. To see it, tick Marker > Show Pose Markers in the Action Editor."
)
MATRIX_BENDS_POSE = _error(
    "matrix-bends-pose", "Set Format to Attributes in the Pack panel, or scale the bone evenly and above zero."
)
UNWEIGHTED_VERTICES = _warning(
    "unweighted-vertices", "Weight every vertex to a bone that has Deform on, or parent the mesh to a bone."
)
WEIGHTS_CUT = _warning(
    "weights-cut",
    "To see what the game shows, go into Weight Paint mode and use Weights > Limit Total with a Limit of 3.",
)
SKIN_DIFFERS = _warning("skin-differs", "Use one plain Armature modifier with vertex groups, last in the stack.")
SIDES_DIFFER = _error("sides-differ", "Give them the same Side.")
PASSED_THROUGH = _info("passed-through")
LOGGED_BY_GAME = _info(
    "logged-by-game",
    "To avoid that, give the clip an Identifier such as mypack:poses/wave. Unless the clip was imported, only a "
    "script can set one.",
)
UNKNOWN_MOTION = _error(
    "unknown-motion",
    "Pick another Motion in the clip's Bindings, or add this one under Living Motions in the Pack panel.",
)
MOTION_NOT_SELECTED = _warning("motion-not-selected", "Pick another motion, unless a mod of yours plays this one.")
BINDING_CLASH = _error("binding-clash", "Bind them to different motions or items.")
JOINT_NOT_MOVED = _warning(
    "joint-not-moved",
    "Key those joints. Or select only the others, and click Use Selected Bones in the clip's Bindings.",
)
JOINT_NOT_LISTED = _warning(
    "joint-not-listed", "Select every joint that it should drive, and click Use Selected Bones in the clip's Bindings."
)
TOO_MANY_OVERLAYS = _warning(
    "too-many-overlays", "Combine some of the overlays into one clip, unless these items are never worn together."
)
ONE_SHOT_LOOPS = _warning("one-shot-loops", "Set the clip's Loop to Once.")
GAIT_IS_STATIC = _warning("gait-is-static", "Set the clip's Class to Movement.")
ITEM_INCOMPLETE = _warning(
    "item-incomplete",
    "Fill in its Model and Regions under Items in the Pack panel. If Blockrig did not create the item's file, "
    "add the fields to that file by hand.",
)
CLOTH_NOT_PINNED = _error("cloth-not-pinned", "In its Pin Group, give at least one vertex of each piece the weight 1.")
CLOTH_HAS_NO_TEXTURE = _error(
    "cloth-has-no-texture", "Give it a material with an image, or set its Texture in the Mesh panel."
)
TOO_MANY_STRANDS = _warning(
    "too-many-strands", "Join several strands into one mesh, which can be weighted to several joints."
)
COPIES_DIFFER = _error(
    "copies-differ", "Export with Pack set to Both. A server disconnects a player whose clips differ from its own."
)
BINDING_REPLACED = _warning("binding-replaced", "If you need both clips, bind one of them to another motion or item.")
OTHER_HALF = _info("other-half", "Export the other kind of pack too, or set Pack to Both in the Pack panel.")

# Files
CODED_NAME = _warning(
    "coded-name", "Unless the pack is released, type the short one as the Name of the clip or the model."
)
PATH_TOO_LONG = _warning(
    "path-too-long", "Shorten the Name of the model or the clip, or export into a folder with a shorter path."
)
BAD_NAMESPACE = _error(
    "bad-namespace", "In the Model panel or with --namespace, give a Namespace of only a-z, 0-9, _, - and full stops."
)
UNREADABLE_FILE = _error("unreadable-file", "Repair the file, move it away, or choose another file.")
INVALID_FILE = _error("invalid-file", "Correct this in the file, or export the file again.")
NOT_CHECKED = _warning("not-checked", "Name a .blend, or a geometry, animation or Epic Fight file.")
WRITE_FAILED = _error("write-failed", "Choose a folder that you can write to and that has free space.")
OUTPUT_CLASH = _error("output-clash", "Give the models different names, or export to different folders.")
NOTHING_TO_EXPORT = _error("nothing-to-export", "Name a .blend file, or a folder that has some.")
EXPORT_CRASHED = _error("export-crashed", "To find the cause, open the file in Blender and export it alone.")
INTERRUPTED = _error("interrupted", "Run the command again. Files that are up to date are not rewritten.")
NOT_DRAWN = _warning("not-drawn", "Name what to draw with --clip or --texture.")
REPLACES_OTHER_MODEL = _warning(
    "replaces-other-model",
    "To keep both, give one another Name in the Model panel, and export both again. "
    "If this is a newer copy of the same model, delete the backup.",
)
OLD_VERSION_KEPT = _info("old-version-kept", "Delete the backup once you are sure that you do not need it.")
BACKUP_KEPT = _warning("backup-kept", "Copy what you still need from the backup, then delete it.")

# Simulating
NOT_SIMULATED = _warning("not-simulated", "Correct the name, or name the pack that has it before this one.")
NEEDS_GAME_PACK = _info("needs-game-pack", "To see it, name a copy of the game's own pack before this one.")
ENDLESS_SIMULATION = _error("endless-simulation", "Take the controller out of its own states, or shorten the loops.")
BAD_SIMULATION = _error("bad-simulation", "Correct the scenario, the length or the input.")
STATE_NEVER_LEFT = _warning("state-never-left", "Give the state a transition whose condition comes to hold.")
STATES_SWAP = _warning("states-swap", "Change the transitions so that the way in and the way out never hold at once.")
CUT_OFF = _warning(
    "cut-off", 'Play the clip from a state that is left on "query.all_animations_finished", or make the clip shorter.'
)
NEVER_PLAYS_AGAIN = _warning("never-plays-again", "Play the clip from a state of a controller, which starts it anew.")
CLIP_HAS_ENDED = _info("clip-has-ended", "If it is meant to go on, let it loop, or hold its last frame.")
POSE_JUMPS = _warning(
    "pose-jumps", 'Give the state that is left a "blend_transition", or let the two clips meet in the same pose.'
)
UNSET_VARIABLE = _warning("unset-variable", 'Set it in the script "initialize", or read it as "variable.name ?? 0".')
NOT_REACHED = _info("not-reached", "Try the scenario tour, or pass --set for the inputs that lead there.")
NOT_BAKED = _warning("not-baked", "Compare the render with the Simulate panel's view.")
BAKED_ON_COPY = _info("baked-on-copy", "Aim the camera at the copy. It is never exported.")
UNUSED_INPUT = _warning("unused-input", "Correct the name after --set, or leave that input out.")
UNSET_INPUTS = _info("unset-inputs", "To try another value, pass --set NAME=MOLANG.")

# Importing
SEVERAL_CHOICES = _error("several-choices", "Choose one, with --geometry, --entity or --clip.")
MISSING_GEOMETRY = _error("missing-geometry", "Name a geometry that is there, or add the pack that has it.")
NOTHING_TO_IMPORT = _error("nothing-to-import", "Name a geometry, animation or Epic Fight file, or a resource pack.")
NO_MODEL_FOR_CLIP = _error("no-model-for-clip", "Import its geometry first, or along with it.")
BAD_MOLANG = _error("bad-molang", "Correct the expression.")
ODD_FILE = _warning("odd-file", "Check that the result is what the file's author meant.")
NOT_IMPORTED = _warning("not-imported", "Import it along with the model or pack that it belongs to.")
FIELDS_DROPPED = _warning("fields-dropped", "If a tool of yours needs such a field, add it to the exported file again.")
CLIP_SKIPPED = _warning("clip-skipped", "Correct that value in the file.")
NOT_APPLIED = _info("not-applied")
KEPT_UNSEEN = _info("kept-unseen")
MOLANG_REPLACED = _info(
    "molang-replaced", "To bring the expression back, click Preview Molang in the clip's Molang section."
)
MOLANG_UNSUPPORTED = _error(
    "molang-unsupported",
    "In the clip's Molang section, rewrite it or remove the channel. If it is the Target's own, change Written For.",
)
MOLANG_NOT_PREVIEWED = _warning("molang-not-previewed", "Click Preview Molang in the clip's Molang section.")
FOREIGN_CONSTRUCTOR = _error("foreign-constructor", "Choose another Class for the clip.")
CONVERTED = _info("converted")

# Blockbench projects
READER_DIFFERS = _warning("reader-differs", "Choose the preset for that program, and export into a new file.")
READER_NOTE = _info("reader-note")
FINER_KEYS = _info("finer-keys", "For keys on whole frames, slow the fastest motion, or raise the clip's Tolerance.")
KEYS_OFF_GRID = _warning(
    "keys-off-grid", "Export to the game from Blender, or put the keys and the end on whole frames."
)
IK_DIFFERS = _warning("ik-differs", "Play the clips, and move the handle's bone where a limb bends wrongly.")

# Java Edition's models
ILLEGAL_ANGLE = _error(
    "illegal-angle", "Click Fix to snap it, export with --fix, or choose a later Game Version.", fixable=True
)
ILLEGAL_ELEMENT = _error("illegal-element", "Correct that value in the file.")
PARENT_CYCLE = _error("parent-cycle", 'Correct the "parent" of one of those models.')
DISPLAY_LIMIT = _error("display-limit", "Make the model smaller, or lower its Scale and Location in the Display panel.")
WRONG_ATLAS = _warning("wrong-atlas", 'Move it into the folder "textures/block" or "textures/item".')
UV_OUTSIDE = _warning("uv-outside", "Move those UVs onto the image.")
NEEDS_NEWER_GAME = _warning("needs-newer-game", "Choose a later version of the game, or do without that.")
SHRUNK = _info("shrunk")
ANIMATED_TEXTURE = _info(
    "animated-texture", "To set its speed or to keep it still, click Add Animated Texture under Pack > Textures."
)
CLIPS_CANNOT_PLAY = _info("clips-cannot-play", "To export a clip's first frame as a model, switch on its Single Pose.")
HOW_TO_SEE = _info("how-to-see")

# Emotes
BENDS_LOST = _warning("bends-lost", "Switch on Bend Elbows and Knees in the Emotes panel, or export with --bends.")

# Retargeting
NOT_A_HUMANOID = _error(
    "not-a-humanoid", "Click Find Bones under Clips > Retarget and fill in the map, or pass one with --map."
)
BAD_BONE_MAP = _error("bad-bone-map", "Correct the map, or click Find Bones to make a new one.")
RETARGETED = _info("retargeted")
CLIP_TRAVELS = _info(
    "clip-travels", "If the game is to do the moving, retarget them with In Place, or click Remove Root Motion."
)

# Tools
LEFT_AS_IT_WAS = _warning("left-as-it-was", "Mend that, and run the tool again.")
TOOL_REFUSED = _error("tool-refused", "Give the tool something that it can work on.")
OUT_OF_REACH = _error("out-of-reach", "Make it local, and include its collection in the view layer.")
TEXTURE_TOO_LARGE = _error(
    "texture-too-large",
    "Check the model's scale, in which one unit is 16 pixels. Or unwrap a few cubes, tick Share Identical "
    "in Adjust Last Operation, and then unwrap them all.",
)
PAINT_UNREADABLE = _error("paint-unreadable", "Find the image file, or take the image out of the material.")
NO_CUBOID_KEPT = _warning(
    "no-cuboid-kept", "Click Make Cuboid in the Tools panel. For Bedrock, Poly Mesh is another choice."
)
