"""Goes through the files of an import, and decides which armature gets each."""

from collections import Counter
from pathlib import Path

import bpy
from bpy.types import Action, Material, Object

from ...core import names
from ...core.files.json_node import Node
from ...core.formats.epicfight import read
from ...core.formats.epicfight.dialects import DIALECTS
from ...core.formats.epicfight.model.biped import BIPED, COORD, is_for_the_biped
from ...core.formats.epicfight.pack.read import armor_item_of
from ...core.report import codes
from ...core.report.templates import listed
from ...core.steps import Steps
from ...scene import settings
from ...scene.armatures import data_of
from ...scene.epicfight import biped
from ..import_scene import ImportScene
from . import clip_settings, clips, model, pack_settings
from .sources import Source, unless_damaged

_MOST_LISTED = 5


class Building:
    """One import of Epic Fight or TiedUp files."""

    def __init__(self, sources: list[Source]) -> None:
        self._sources = sources
        self._by_mesh: dict[str, Object] = {}
        """The armatures that were built, by the id or else the path of their file."""
        self._biped: Object | None = None
        self._actions: dict[str, tuple[Object, Action]] = {}
        self._meshes: dict[str, Object] = {}
        self._materials: dict[str, Material] = {}

    def add_armatures(self, scene: ImportScene) -> None:
        """Build the armature of each mesh file that has one."""
        for source in self._of_kind("mesh"):
            with unless_damaged(scene.report, source.is_chosen_alone):
                document = source.document()
                if document["armature"] and not armor_item_of(source.identifier):
                    self._add_armature(source, document, scene)

    def add_the_rest(self, scene: ImportScene) -> Steps[None]:
        """Build the meshes and the clips, and store all other files as settings."""
        for source in self._of_kind("mesh"):
            with unless_damaged(scene.report, source.is_chosen_alone):
                self._add_mesh(source, source.document(), scene)
        clip_sources = self._of_kind("clip")
        clip_ids = {source.identifier for source in clip_sources}
        # A first-person file that comes without its clip is a clip like any other.
        clip_sources += [
            each for each in self._of_kind("first person") if each.is_chosen_alone and each.identifier not in clip_ids
        ]
        for done, (source, name) in enumerate(zip(clip_sources, _action_names(clip_sources), strict=True)):
            yield done / len(clip_sources)
            with unless_damaged(scene.report, source.is_chosen_alone):
                self._add_clip(source, name, scene)
        yield 1

        if others := self._of_kind(*pack_settings.KINDS):
            main = self._biped or next((each for each, _ in self._actions.values()), None)
            main = main or self._biped_for(others[0], set(BIPED), scene)
            self._note_origin(others[0], main, None, scene)
            known = {settings.of_action(each).identifier: (main, each) for each in bpy.data.actions} | self._actions
            pack_settings.store(others, main, self._by_mesh, known, self._meshes, scene)
            # It is the item that names the texture of a piece of cloth.
            for obj in self._meshes.values():
                if texture := settings.of_object(obj).look.texture_path:
                    with unless_damaged(scene.report):
                        model.add_texture(obj, texture, others[0].pack, self._materials)
        self._report_unseen(clip_ids, scene)

    def _of_kind(self, *kinds: str) -> list[Source]:
        return [source for source in self._sources if source.kind in kinds]

    def _add_armature(self, source: Source, document: Node, scene: ImportScene) -> Object:
        armature = model.build_armature(document, scene.report)
        if source.kind == "mesh":
            settings.of_model(armature).mesh_id = source.identifier
        self._by_mesh[source.identifier or str(source.file.path)] = armature
        scene.add_model(armature, source.file.path)
        self._note_origin(source, armature, None, scene)
        return armature

    def _add_mesh(self, source: Source, document: Node, scene: ImportScene) -> None:
        if not document["vertices"]:
            return
        armature = self._by_mesh.get(source.identifier or str(source.file.path))
        if armature is None:
            if document["armature"] and not armor_item_of(source.identifier):
                # The armature has been reported as damaged.
                return
            armature = self._biped_for(source, {"Root"} if source.is_chosen_alone else set(BIPED), scene)
        obj = model.build_mesh(document, armature, source.identifier)
        self._meshes[source.identifier] = obj
        if texture := document["render_properties"]["texture_path"].text(""):
            model.add_texture(obj, texture, source.pack, self._materials)
        stored, is_entity = (
            settings.of_model(armature),
            not (settings.of_object(obj).worn_as or "pin" in obj.vertex_groups),
        )
        if is_entity and source.identifier and scene.is_new(armature) and not stored.mesh_id:
            stored.mesh_id, stored.name = source.identifier, source.file.path.stem
        self._note_origin(source, armature, None, scene)

    def _add_clip(self, source: Source, name: str, scene: ImportScene) -> None:
        document = source.document(scene.report)
        if not document["animation"]:
            raise document["animation"].invalid("This must be a list of tracks, but it is {found}.")
        tracks = read.read_tracks(document, scene.report)
        command = document["constructor"]["invocation_command"]
        constructor = read.read_constructor(command) if command else None
        track_names = {track["name"].text() for track in document["animation"].items()}
        armature = self._armature_for(source, document, track_names, constructor.armature if constructor else "", scene)
        if armature is None:
            template = "No armature here has the joints of this clip, so it is not imported."
            remedy = "Import the creature's armature along with it."
            scene.report.add(codes.NOT_IMPORTED(template, remedy=remedy, file=str(source.file.path)))
            return
        _ensure_coord(armature, track_names, scene)
        rig = scene.rig_of(armature)
        action = clips.build_clip(document, tracks, name, rig)
        identifier = source.identifier if source.kind == "clip" else ""
        clip_settings.store(action, document, constructor, identifier, rig)
        if identifier and not (names.is_game_id(identifier) or source.is_chosen_alone):
            settings.of_action(action.action).export = False
            template = 'The game cannot load a clip from this path, so "{clip}" is switched off for export.'
            remedy = "To use it, clear its Identifier and tick it in the Clips panel."
            scene.report.add(document.finding(template, codes.ODD_FILE, args={"clip": name}, remedy=remedy))
        for kind in ("layer", "first person") if source.kind == "clip" else ():
            if file := source.sub_file(kind):
                scene.mark_used(file.path)
                with unless_damaged(scene.report):
                    sub_document = file.document()
                    if kind == "layer":
                        clip_settings.store_layer(action, sub_document, rig)
                    else:
                        clip_settings.store_first_person(action, sub_document, rig)
        scene.add_clip(armature, action, source.file.path)
        self._actions[settings.of_action(action.action).identifier] = armature, action.action
        self._note_origin(source, armature, constructor, scene)

    def _armature_for(
        self, source: Source, document: Node, tracks: set[str], stated: str, scene: ImportScene
    ) -> Object | None:
        """Return the armature of a clip whose constructor names the armature `stated`, or None if there is none."""
        joints = (tracks - {COORD}) or {"Root"}
        own_joints = {text.value for text in document["armature"]["joints"].texts()} - {COORD}
        if stated in self._by_mesh and scene.wanted is None:
            return self._by_mesh[stated]
        is_in_pack = source.kind == "clip" and bool(source.identifier)
        names_biped = not source.is_chosen_alone and any(stated == dialect.biped for dialect in DIALECTS.values())
        is_like_biped = own_joints >= BIPED.keys() if own_joints and not is_in_pack else is_for_the_biped(joints)
        if names_biped or (is_like_biped and joints & BIPED.keys()):
            needed = set(BIPED) if names_biped else joints & BIPED.keys()
            # The game ignores an armature in a clip. But a lone file with a mesh is a whole model, as add-ons write it.
            is_model = own_joints == BIPED.keys() and document["vertices"] and not is_in_pack
            if not is_model or self._fitting(source, needed, scene):
                return self._biped_for(source, needed, scene)
        if document["armature"]:
            twin = next((each for each in self._by_mesh.values() if own_joints and own_joints <= _bones_of(each)), None)
            armature = twin or self._add_armature(source, document, scene)
            if document["vertices"] and twin is None:
                model.build_mesh(document, armature, "")
            return armature
        if source.is_chosen_alone:
            return self._fitting(source, joints, scene, least=1) or self._biped_for(source, set(BIPED), scene)
        return self._fitting(source, joints, scene)

    def _fitting(self, source: Source, joints: set[str], scene: ImportScene, least: float = 0) -> Object | None:
        """Return the model that the user named, or the best if that has `least` of the joints, by default half."""
        armature = scene.model_for(source.file.path, joints)
        if armature and (scene.wanted is not None or len(joints & _bones_of(armature)) >= (least or len(joints) / 2)):
            return armature
        return None

    def _biped_for(self, source: Source, joints: set[str], scene: ImportScene) -> Object:
        """Return the one armature that gets all that is made for the biped."""
        armature = self._fitting(source, joints, scene, 1 if source.is_chosen_alone else len(joints)) or self._biped
        if armature is None:
            armature = biped.add_armature(with_coord=False)
            if not source.is_chosen_alone and not any(each.identifier for each in self._of_kind("mesh")):
                biped.add_body(armature)
            scene.add_model(armature, None)
        if _bones_of(armature) >= BIPED.keys():
            self._biped = armature
        return armature

    def _note_origin(
        self, source: Source, armature: Object, constructor: read.Constructor | None, scene: ImportScene
    ) -> None:
        """Give the model the target, the namespace and the kind of pack that one of its files tells."""
        scene.mark_used(source.match.input.path)
        stored = settings.of_model(armature)
        if source.match.target and (constructor or scene.is_new(armature)):
            stored.target = source.match.target
        identifier = source.identifier or (constructor.identifier if constructor else "")
        namespace = identifier.partition(":")[0]
        is_telling = source.kind in ("clip", "mesh", "item", "weapon type") and not armor_item_of(identifier)
        is_telling |= source.kind in ("weapon", "mob patch") and namespace != "minecraft"
        if is_telling and not stored.namespace and names.is_namespace(namespace):
            stored.namespace = namespace
        copies = source.pack.files.get(("clip", source.identifier), ())
        if len(copies) > 1 and scene.is_new(armature) and not source.is_chosen_alone:
            stored.java_pack = "both"

    def _report_unseen(self, clip_ids: set[str], scene: ImportScene) -> None:
        """Tell of the files of a pack that have no settings."""
        unseen = self._of_kind("armor", "emote")
        unseen += [each for each in self._of_kind("layer", "first person") if each.identifier not in clip_ids]
        if unseen := [each for each in unseen if not each.is_chosen_alone]:
            template = (
                "Blockrig has no settings for these files. An export into their pack leaves them as they are: {files}."
            )
            shown = listed(("/".join(each.file.path.parts[-2:]) for each in unseen), _MOST_LISTED)
            scene.report.add(codes.KEPT_UNSEEN(template, args={"files": shown}))


def _bones_of(armature: Object) -> set[str]:
    return set(data_of(armature).bones.keys())


def _ensure_coord(armature: Object, tracks: set[str], scene: ImportScene) -> None:
    if COORD in tracks and COORD not in data_of(armature).bones:
        model.add_coord(armature, scene.undo)
        scene.bones_changed(armature)


def _action_names(sources: list[Source]) -> list[str]:
    """Return the name of each clip's file, with as many of its folders as tell it from the others."""
    paths = [Path(source.file.path).with_suffix("").parts for source in sources]
    counts = Counter(path[-length:] for path in paths for length in range(1, len(path) + 1))
    return [
        "/".join(next((path[-length:] for length in range(1, len(path)) if counts[path[-length:]] == 1), path[-1:]))
        for path in paths
    ]
