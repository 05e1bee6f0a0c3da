"""A whole project. Its parts are read when they are first asked for, and a malformed one raises `BlockrigError`."""

from collections.abc import Iterator
from functools import cached_property

from ....files.json_node import Node
from ....files.json_read import Json
from ....report import codes
from ....report.findings import Finding, Report
from ....report.templates import listed
from ...bedrock.animation.player import BoneTable
from ..choices import SUFFIX
from .bones import BONE_TYPES, LOCATOR, SHAPE_TYPES, ProjectBone, read_bones
from .header import read_header
from .outliner import read_outliner
from .shapes import Shape, ShapeReader
from .skin import with_skin_model
from .textures import ProjectTexture, read_texture

_KNOWN_FIELDS = frozenset(
    """
    meta name model_identifier geometry_name resolution elements cubes groups outliner textures texture_groups
    animations animation_controllers animation_variable_placeholders variable_placeholders variable_placeholder_buttons
    display visible_box timeline_setups unhandled_root_fields editor_state history history_index reference_images
    backgrounds export_options collections overrides flag parent credit ambientocclusion front_gui_light
    java_block_version bedrock_animation_mode modded_entity_version modded_entity_entity_class modded_entity_flip_y
    shadow_size skin_model skin_pose layered_textures multi_file_ruleset
    """.split()  # noqa: SIM905
)
_KNOWN_ELEMENT_FIELDS = frozenset(
    """
    name uuid type from to origin rotation position inflate stretch box_uv uv_offset mirror_uv faces vertices shading
    visibility export locked color autouv rescale shade light_emission render_order allow_mirror_modeling seams scope
    ignore_inherited_scale ik_target ik_source lock_ik_target_rotation ik_enabled ik_chain_length children isOpen
    selected primary_selected length width connected vertex_weights bedrock_binding reset nbt texture texture_size
    cem_animations cem_attach cem_model cem_scale skin_original_origin smooth_shading
    """.split()  # noqa: SIM905
)
_MOST_LISTED = 6


class Project:
    """One project. Warnings go to `report`."""

    def __init__(self, document: Node, report: Report) -> None:
        self.header = read_header(document, report)
        self.document = with_skin_model(document)
        self.report = report
        self.entries = read_outliner(self.document, report)
        """The groups and elements by their UUIDs, each after its parent."""

    @property
    def name(self) -> str:
        """The name of its file, without the endings."""
        name = self.document.file.name
        stem = name[: -len(SUFFIX)] if name.lower().endswith(SUFFIX) else self.document.file.stem
        return stem.removesuffix(".geo") or "model"

    @cached_property
    def bones(self) -> dict[str, ProjectBone]:
        """The bones by their UUIDs, each after its parent."""
        return read_bones(self.entries, self.header)

    @cached_property
    def bone_table(self) -> BoneTable:
        """The bones as the player takes them, in the same order."""
        outline: list[Json] = []
        for bone in self.bones.values():
            parent = self.bones[bone.parent].name if bone.parent else None
            outline.append({"name": bone.name, "parent": parent, "pivot": bone.pivot, "rotation": bone.rotation})
        return BoneTable.from_json(outline)

    @cached_property
    def textures(self) -> list[ProjectTexture]:
        """The textures in their order, by which faces name them."""
        return [read_texture(node, self.header, self.report) for node in self.document["textures"].items()]

    @cached_property
    def shapes(self) -> list[Shape]:
        """The cubes and the meshes."""
        return ShapeReader(self.entries, self.header, self.textures).shapes()

    def unknown_parts(self) -> Iterator[Finding]:
        """Yield a finding for the elements and one for the fields that Blockrig has no counterpart for."""
        remedy = "An export over this project keeps them, and any other export lacks them."
        known = (*BONE_TYPES, *SHAPE_TYPES, LOCATOR)
        if others := [entry for entry in self.entries.values() if entry.type not in known]:
            template = "Blender has nothing like the elements of the types {types}, so these are left out: {names}."
            args = {
                "types": listed(dict.fromkeys(entry.type for entry in others), _MOST_LISTED),
                "names": listed((entry.node["name"].text(entry.uuid) for entry in others), _MOST_LISTED),
            }
            yield others[0].node.finding(template, codes.NOT_IMPORTED, args=args, remedy=remedy)
        fields = self.document.unknown_members(_KNOWN_FIELDS)
        for entry in self.entries.values():
            if entry.type in known and not _KNOWN_ELEMENT_FIELDS.issuperset(entry.node.value):
                fields += entry.node.unknown_members(_KNOWN_ELEMENT_FIELDS)
        if fields:
            names = listed(dict.fromkeys(field.path.rpartition(".")[2] for field in fields), _MOST_LISTED)
            template = "Blockrig does not know these fields, which may be a plugin's: {names}."
            yield fields[0].finding(template, codes.KEPT_UNSEEN, args={"names": names}, remedy=remedy)
