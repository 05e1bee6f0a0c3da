"""The panels, sections and menu entries for Bedrock and GeckoLib."""

from ..families import FamilyUI, MenuEntry
from . import bone, clip, hold_gizmos, opening, pack, simulate, states

UI = FamilyUI(
    classes=(
        *bone.CLASSES,
        *clip.CLASSES,
        *hold_gizmos.CLASSES,
        *opening.CLASSES,
        *pack.CLASSES,
        *simulate.CLASSES,
        *states.CLASSES,
    ),
    finished_entries=(MenuEntry("blockrig.export_addon", "Minecraft Add-on (.mcaddon)"),),
    export_entries=(
        MenuEntry("blockrig.export_bedrock_geometry", "Bedrock Geometry (.geo.json)"),
        MenuEntry("blockrig.export_bedrock_animation", "Bedrock Animation (.animation.json)"),
    ),
    draw_clip=clip.draw_clip,
    draw_advanced_clip=clip.draw_advanced_clip,
    draw_without_clips=clip.draw_without_clips,
    draw_bone=bone.draw_bone,
    draw_mesh=bone.draw_mesh,
    clip_labels=clip.role_labels,
    next_step=pack.next_step,
)
