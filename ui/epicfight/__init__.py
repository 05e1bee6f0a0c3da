"""The panels, sections and menu entries for Epic Fight and TiedUp."""

from ..families import FamilyUI, MenuEntry
from . import clip, combat, menus, model, pack

UI = FamilyUI(
    classes=(*menus.CLASSES, *model.CLASSES, *combat.CLASSES, *pack.CLASSES),
    export_entries=(MenuEntry("blockrig.export_epicfight", "Epic Fight / TiedUp Animation (.json)"),),
    draw_clip=clip.draw_clip,
    clip_labels=clip.role_labels,
)
