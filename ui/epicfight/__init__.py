"""The panels, sections and menu entries for Epic Fight and TiedUp."""

from ..families import FamilyUI, MenuEntry
from . import clip, combat, menus, model, pack

UI = FamilyUI(
    classes=(*menus.CLASSES, *model.CLASSES, *combat.CLASSES, *pack.CLASSES),
    finished_entries=(MenuEntry("blockrig.export_epicfight_pack", "Epic Fight Pack (.zip)"),),
    export_entries=(MenuEntry("blockrig.export_epicfight", "Epic Fight / TiedUp Animation (.json)"),),
    draw_clip=clip.draw_clip,
    draw_advanced_clip=clip.draw_advanced_clip,
    clip_labels=clip.role_labels,
    next_step=pack.next_step,
)
