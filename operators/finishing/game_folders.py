"""The add-on's preferences, which say where the game keeps its packs."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

_ADD_ON = __name__.removesuffix(".operators.finishing.game_folders")
_BEDROCK_FOLDERS = {
    "win32": (
        "%APPDATA%/Minecraft Bedrock/Users/Shared/games/com.mojang",
        "%LOCALAPPDATA%/Packages/Microsoft.MinecraftUWP_8wekyb3d8bbwe/LocalState/games/com.mojang",
    ),
    "darwin": ("~/Library/Application Support/mcpelauncher/games/com.mojang",),
    "linux": (
        "~/.local/share/mcpelauncher/games/com.mojang",
        "~/.var/app/io.mrarm.mcpelauncher/data/mcpelauncher/games/com.mojang",
    ),
}
"""On Windows, the game has used the first since 1.21.120. The other systems have only an unofficial launcher."""
_JAVA_FOLDERS: dict[str, tuple[str, ...]] = {
    "win32": ("%APPDATA%/.minecraft",),
    "darwin": ("~/Library/Application Support/minecraft",),
    "linux": ("~/.minecraft",),
}
_USUAL_FOLDERS = {"bedrock_folder": _BEDROCK_FOLDERS, "java_folder": _JAVA_FOLDERS}


def suggested_folder(setting: str) -> Path:
    """Return the first of this system's usual folders for a preference that exists, or else the first."""
    by_system = _USUAL_FOLDERS[setting]
    names = by_system.get(sys.platform, by_system["linux"])
    folders = [Path(os.path.expandvars(name)).expanduser() for name in names]
    return next((folder for folder in folders if folder.is_dir()), folders[0])


def game_folder(setting: str) -> Path:
    """Return the folder that the user has chosen for a preference, or else the suggested one."""
    chosen = getattr(_preferences(), setting, "")
    return Path(bpy.path.abspath(chosen)).expanduser() if chosen else suggested_folder(setting)


def choose_game_folder(setting: str, folder: str) -> None:
    """Store a folder in the preferences, which Blender then saves as if the user had typed it there."""
    if (preferences := _preferences()) and bpy.context.preferences:
        setattr(preferences, setting, bpy.path.abspath(folder))
        bpy.context.preferences.is_dirty = True


def _preferences() -> Any:
    """Return the add-on's preferences, or None when Blockrig is used as a library."""
    add_on = bpy.context.preferences.addons.get(_ADD_ON) if bpy.context.preferences else None
    return add_on.preferences if add_on else None


class BlockrigPreferences(AddonPreferences):
    """The folders that Send to Minecraft writes into."""

    bl_idname = _ADD_ON

    if not TYPE_CHECKING:
        bedrock_folder: StringProperty(
            name="Bedrock Edition",
            description="The game's folder com.mojang. If empty, the suggested one is used",
            subtype="DIR_PATH",
        )
        java_folder: StringProperty(
            name="Java Edition",
            description="The game's folder that has resourcepacks in it. If empty, the suggested one is used",
            subtype="DIR_PATH",
        )

    def draw(self, _context: Context) -> None:
        self.layout.label(text="Send to Minecraft writes into these folders:")
        for setting in _USUAL_FOLDERS:
            self.layout.prop(self, setting, placeholder=str(suggested_folder(setting)))
            if not game_folder(setting).is_dir():
                self.layout.label(text="This folder does not exist", icon="INFO")


CLASSES = (BlockrigPreferences,)
