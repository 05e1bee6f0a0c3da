"""Writes a client entity or an attachable, with its controllers and its textures, into the files where they live."""

from collections.abc import Iterator
from functools import cached_property

from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.files.json_read import NOWHERE, Json
from ....core.files.pack_writer import PackWriter
from ....core.formats.bedrock.animation.settings import BedrockClip
from ....core.formats.bedrock.entity import renaming, versions
from ....core.formats.bedrock.entity.definition import (
    PLAYER_SUFFIX,
    TRACK_LOCATORS,
    DefinitionBuilder,
    EntityGeometry,
    default_first,
    locator_tracker,
    root_of,
)
from ....core.formats.bedrock.entity.imported import ImportedEntity
from ....core.formats.bedrock.entity.origin import names_in
from ....core.formats.bedrock.entity.wiring import GENERATED_CLIPS, Wiring
from ....core.formats.bedrock.pack.manifests import engine_version
from ....core.formats.bedrock.pack.vanilla_names import is_supplied
from ....core.report import codes
from ....core.report.findings import Finding, Report
from ....core.report.templates import listed
from .. import alpha, model_files
from ..converted import Converted, ConvertedModel, PackSettings
from . import carried_parts, playing
from .destination import PackOnDisk, writer_of_adopted
from .graphs import ImportedControllers
from .texture_files import TextureFiles, own_path

_PLAIN_EGG = ((0.6, 0.6, 0.6), (0.3, 0.3, 0.3))
"""The colours of the egg of a mob that has no paint."""


class DefinitionFile:
    """The definition of one entity, item or piece of armour in the pack that is exported into.

    `stem` is the name that its file gets, if the pack has none for it.
    """

    def __init__(
        self,
        converted: Converted,
        settings: PackSettings,
        stem: str,
        resources: PackWriter,
        on_disk: PackOnDisk,
        files: FileSet,
        report: Report,
    ) -> None:
        self._converted = converted
        self._main = converted.main
        self._settings = settings
        self._resources = resources
        self._files = files
        self._report = report
        self._id = settings.game_id
        self._root = root_of(settings.kind)
        creator = self._main.creator
        self._tracker = f"controller.render.{creator}.track_locators" if creator else TRACK_LOCATORS
        # An entity that is exported as an item, or the other way round, starts afresh.
        origin = converted.imported.origin
        is_usable = origin.root == self._root and origin.description["geometry"]
        self._imported = converted.imported if is_usable else ImportedEntity()
        self._origin = self._imported.origin
        self._adopted = writer_of_adopted(self._id, files, report)
        self.on_disk = on_disk
        self.path = self._find_path(stem)
        """The name of the definition's file in the pack."""
        self._found = resources.existing(self.path)
        self._found_description = self._description_in(self._found)
        self.is_back_home = self._origin.game_id == self._id == self._found_description["identifier"].value
        """Whether the model was imported as this entity, and the pack has that already."""

    def write(self) -> str:
        """Write the definition and all that it names but Blender's geometries and clips. Return the texture's path."""
        models = self._converted.models
        textures = TextureFiles(
            self._main,
            self._imported,
            self._id != self._origin.game_id,
            self._found_description,
            (self._resources, self._adopted),
            self.on_disk,
            self._files,
            self._report,
        )
        geometries = [self._geometry_of(models[0], textures.shown_path)]
        geometries += [self._geometry_of(model, own_path(model)) for model in models[1:]]
        start = self._description_in(self._starting_point(textures))
        wiring = Wiring.of(start, versions.lacks_animate(self._found or self._origin.definition), self._is_taken)
        dropped = wiring.drop(self._lost_clips())
        imported = ImportedControllers(self._imported, self._id, self.on_disk, self._adopted, self._report)
        found = self._found_description
        playing.add_clips(wiring, self._converted, self._clips, imported, found, self._files, self._report)

        builder = DefinitionBuilder(
            self._settings.kind, geometries, self._is_taken, start["render_controllers"], self._tracker
        )
        if builder.replaced:
            template = (
                "Some bones have a material of their own, which needs a render controller of Blockrig's. That takes "
                "the place of {names}, so the game no longer draws the layers or switches the textures."
            )
            remedy = "To keep them, give all bones one material, and name any others in those render controllers."
            args = {"names": listed(builder.replaced)}
            armature = self._main.model.armature
            self._report.add(codes.UNSUPPORTED_SETTING(template, args=args, remedy=remedy, object=armature))
        fields = self._settings.entity_fields | self._engine_field(start) | self._egg_field(start)
        if start:
            description = builder.updated(start, self._id, wiring, fields, self._main.material)
            ours = self._with_description(self._origin.definition, description)
        else:
            ours = builder.definition(self._id, wiring, fields, self._main.armor_slot)
        if wiring.is_legacy:
            ours["format_version"] = (self._found or self._origin.definition)["format_version"]
        merged = self._description_in(self._merged(ours))
        self._report.add(*self._dropped_by_partial_export(merged))

        textures.write(models[1:], self._description_in(ours)["textures"], merged["textures"])
        in_use = set(names_in(merged))
        self._put_controllers("render_controllers", self._main.name, builder.render_controllers(), in_use)
        self._put_controllers("animation_controllers", self._main.name, wiring.controllers, in_use)
        self._put_own_clips(wiring.own_clips, in_use)
        own_ids = [*(model.identifier for model in models), *builder.render_controllers(), *wiring.controllers]
        has_our_tracker = self._resources.noted(self._controller_path("render_controllers", "track_locators"))
        if len(geometries) > 1 or (has_our_tracker and self._tracker in in_use):
            self._put_controllers("render_controllers", "track_locators", locator_tracker(self._tracker), in_use)
            own_ids += locator_tracker(self._tracker)
        # The pack that an entity came with has all that it needs, or takes that from a base pack.
        if not self.is_back_home or self._resources.noted(self.path):
            name = self._main.name
            carried_parts.write(
                self._imported, name, merged, own_ids, dropped, imported.edited, self._resources, self.on_disk
            )
        self._report.add(*wiring.findings(merged), *self._version_findings(merged), *self._played_twice(start))
        self._put_players_copy()
        return textures.shown_path

    @cached_property
    def _clips(self) -> list[dict[str, BedrockClip]]:
        """For each model, the settings of its clips that the pack will hold, by their identifiers."""
        namespace = self._converted.namespace
        return [model_files.clips_in_file(model, namespace, self._files) for model in self._converted.models]

    def _description_in(self, definition: Json) -> Node:
        return Node(definition, self._resources.root / self.path)[self._root]["description"]

    def _with_description(self, definition: Json, description: Json) -> Json:
        return definition | {self._root: definition[self._root] | {"description": description}}

    def _find_path(self, name: str) -> str:
        """Return the file that has the definition's id already, or else a new one."""
        resources = self._resources
        folder, ending = ("entity", ".entity.json") if self._settings.kind == "entity" else ("attachables", ".json")
        path = f"{folder}/{name}{ending}"
        descriptions = self.on_disk.definitions(folder, self._root)
        with_this_id = [file for file in descriptions if descriptions[file]["identifier"].value == self._id]
        if with_this_id:
            # Of several files with one id, the game reads only one.
            engine = engine_version(resources) if len(with_this_id) > 1 else ()
            ranks = {file: versions.rank_of(descriptions[file], engine) for file in with_this_id}
            equals = [file for file in with_this_id if ranks[file] == max(ranks.values())]
            as_imported = [file for file in equals if descriptions[file].value == self._origin.description.value]
            path = next(iter(as_imported), path if path in equals else equals[0])
        elif path in descriptions and (self._origin.definition or not resources.noted(path)):
            # The file is another entity's, which only shares the model's name.
            path = f"{folder}/{self._id.replace(':', '_')}{ending}"
        if path in descriptions and not with_this_id:
            template = (
                'This file defined "{old}" and now defines "{new}", so the pack no longer has a model for "{old}".'
            )
            args = {"old": descriptions[path]["identifier"].value, "new": self._id}
            self._report.add(codes.ID_CHANGED(template, args=args, file=str(resources.root / path)))
        if resources.root.is_dir() and self._adopted.noted(path) is None:
            resources.adopt(path)
        return path

    def _starting_point(self, textures: TextureFiles) -> Json:
        """Return the imported definition under the identifiers and paths that it has now. It is empty without one."""
        origin, imported = self._origin, self._imported
        definition: Json = renaming.with_ids(origin.definition, imported.new_ids | textures.new_paths)
        if not imported.is_new_entity:
            return definition
        description = self._description_in(definition).without(["min_engine_version"])
        if origin.description["spawn_egg"]["texture"]:
            # That picture is the old entity's egg, and may be in its pack alone.
            del description["spawn_egg"]
        if not renaming.keeps_render_controllers(origin):
            kind, geometry = self._settings.kind, self._main.identifier
            description = renaming.drawn_plainly(description, origin, kind, geometry, textures.shown_path)
            template = (
                'The render controllers of "{old}" would not show this model on "{new}", so they are left out. '
                "The game will always draw it with the geometry and the texture that Blender shows."
            )
            remedy = "To switch between looks, give the model variants, or name a render controller in the pack."
            self._report.add(codes.LEFT_BEHIND(template, args={"old": origin.game_id, "new": self._id}, remedy=remedy))
        if properties := origin.properties():
            template = 'The Molang of "{old}" reads the properties {properties}, which "{new}" may not have.'
            args = {"old": origin.game_id, "new": self._id, "properties": listed(properties)}
            remedy = "Define them in the behaviour pack, or take them out of the resource pack's Molang."
            self._report.add(codes.LEFT_BEHIND(template, args=args, remedy=remedy))
        return self._with_description(definition, description)

    def _lost_clips(self) -> set[str]:
        """Return the identifiers, in lower case, of the imported clips that neither the pack nor the game will have."""
        new_ids = self._imported.new_ids
        lost = {new_ids.get(clip.lower(), clip).lower() for clip in self._origin.clips}
        lost -= {identifier.lower() for clips in self._clips for identifier in clips}
        if not lost or self._imported.is_new_entity:
            return lost
        lost -= {text.value.lower() for text in self._found_description["animations"].texts()}
        return {clip for clip in lost if not is_supplied(clip) and clip not in self.on_disk.identifiers("animations")}

    def _dropped_by_partial_export(self, merged: Node) -> Iterator[Finding]:
        """Yield a warning if an export of some clips takes another off the definition, as it does after a rename."""
        if self._files.origin.has_all_clips:
            return
        before, now = (
            {text.value for text in each["animations"].texts()} for each in (self._found_description, merged)
        )
        holders = {name: self.on_disk.identifiers("animations").get(name.lower()) for name in sorted(before - now)}
        if dropped := [name for name, holder in holders.items() if holder and not holder.endswith(GENERATED_CLIPS)]:
            template = "The model no longer has the clips {clips} under these names, so the game stops playing them."
            remedy = "If you have renamed them, export all the clips."
            yield codes.ID_CHANGED(template, args={"clips": listed(dropped)}, remedy=remedy)

    def _geometry_of(self, model: ConvertedModel, texture_path: str) -> EntityGeometry:
        stated_material = model.material or self._main.material
        kind, imported = self._settings.kind, self._origin.description
        material, bone_materials = alpha.game_materials(model, stated_material, kind, imported, self._report)
        return EntityGeometry(model.name, model.identifier, texture_path, material, bone_materials, model.show_when)

    def _is_taken(self, controller: str) -> bool:
        """Return whether the game has a clip of this id, or whether anybody else has a controller of it."""
        if controller.startswith("animation."):
            return is_supplied(controller)
        kind = "render_controllers" if controller.startswith("controller.render.") else "animation_controllers"
        own_path = self._controller_path(kind, self._main.name)
        holder = self.on_disk.identifiers(kind).get(controller)
        if holder == own_path:
            return False
        # A controller that once had to make way keeps its identifier, so that the next export changes nothing.
        if self.on_disk.identifiers(kind).get(f"{controller}.own") == own_path:
            return True
        new_ids = self._imported.new_ids
        imported = {new_ids.get(old.lower(), old).lower() for old in self._origin.parts.get(kind, ())}
        return holder is not None or controller in imported or is_supplied(controller)

    def _engine_field(self, start: Node) -> Json:
        """Return the "min_engine_version" with which the definition wins over the game's own, if it needs one."""
        rival = versions.version_to_beat(self._id) if self._settings.kind == "entity" else ()
        if not rival or (start and self._id == self._origin.game_id):
            return {}
        stated = self._found_description["min_engine_version"].value
        if versions.parse_version(stated) >= rival:
            return {"min_engine_version": stated}
        # The game passes over a definition that asks for more than the manifest does.
        return {"min_engine_version": versions.version_text(engine_version(self._resources) or rival)}

    def _egg_field(self, start: Node) -> Json:
        """Return the colours of a new mob's spawn egg."""
        is_new = not start or (self._imported.is_new_entity and not start["spawn_egg"])
        if self._settings.kind != "entity" or not is_new or self._id.startswith("minecraft:"):
            return {}
        if self._found_description["spawn_egg"]["texture"]:
            return {}
        colours = _PLAIN_EGG if self._main.egg_colours is None else self._main.egg_colours
        base, overlay = (f"#{bytes(round(part * 255) for part in colour).hex()}" for colour in colours)
        return {"spawn_egg": {"base_color": base, "overlay_color": overlay}}

    def _put_own_clips(self, clips: Json, in_use: set[str]) -> None:
        """Write the clips that no action stands for. One from an earlier export stays while it is `in_use`."""
        path = f"animations/{self._main.name}{GENERATED_CLIPS}"
        earlier = Node(self._resources.noted(path), NOWHERE)["animations"].without(())
        if content := {identifier: clip for identifier, clip in earlier.items() if identifier in in_use} | clips:
            self._resources.merge(path, {"format_version": "1.8.0", "animations": content})

    def _put_players_copy(self) -> None:
        """Write the second attachable of the game's own armour, which is the one that the game puts on players."""
        if self._settings.kind != "armor" or not self._id.startswith("minecraft:") or self._id.endswith(PLAYER_SUFFIX):
            return
        resources, identifier = self._resources, self._id + PLAYER_SUFFIX
        path = self.path.removesuffix(".json") + f"{PLAYER_SUFFIX}.json"
        others = self.on_disk.definitions("attachables", self._root)
        holder = next((file for file in others if others[file]["identifier"].value == identifier), None)
        if holder and not resources.noted(holder):
            if not self.is_back_home:
                template = (
                    'Players wear "{id}" as this file says, and Blockrig did not write it, so it is left as it is.'
                )
                remedy = "To have players wear this model too, delete that file, and export again."
                file = str(resources.root / holder)
                self._report.add(codes.OUTRANKED(template, args={"id": self._id}, remedy=remedy, file=file))
        elif not self.is_back_home or resources.noted(self.path):
            definition = resources.existing(self.path)
            for_players = {"identifier": identifier, "item": {self._id: "query.owner_identifier == 'minecraft:player'"}}
            description = for_players | self._description_in(definition).without(for_players)
            ours = self._with_description(definition, description)
            resources.merge(
                holder or path, ours | {"format_version": "1.10.0"} if versions.lacks_animate(ours) else ours
            )

    def _merged(self, ours: Json) -> Json:
        """Merge the definition into its file, and return what that will hold."""
        resources, imported = self._resources, self._origin.definition
        if self.is_back_home and resources.noted(self.path) is None:
            resources = self._adopted
        is_noted = resources.noted(self.path) is not None
        if self.is_back_home and ours == imported and not is_noted:
            return self._found
        if self.is_back_home and (self._found == imported or not is_noted):
            # Only what has changed in the file since the import is a hand edit.
            resources.note(self.path, imported)
        return resources.merge(self.path, ours)

    def _controller_path(self, kind: str, name: str) -> str:
        """Return the file for the model's own controllers. Somebody else's file of the usual name is left alone."""
        path = f"{kind}/{name}.{kind}.json"
        if name != self._main.name or self._resources.noted(path):
            return path
        holds_others = path in self.on_disk.identifiers(kind).values()
        if holds_others and (self._origin.definition or not self._found):
            return f"{kind}/{name}.own.{kind}.json"
        return path

    def _put_controllers(self, kind: str, name: str, controllers: Json, in_use: set[str]) -> None:
        """Write a file of controllers. One from an earlier export stays as long as the definition has it `in_use`."""
        if not controllers and not any(noted.startswith(f"{kind}/") for noted in self._resources.noted_names()):
            return
        path = self._controller_path(kind, name)
        earlier = Node(self._resources.noted(path), NOWHERE)[kind].without(())
        still_used = {identifier: controller for identifier, controller in earlier.items() if identifier in in_use}
        # A file with no controller of ours in use is a leftover.
        if content := still_used | controllers:
            self._resources.merge(path, {"format_version": versions.version_for_controllers(content), kind: content})

    def _version_findings(self, description: Node) -> Iterator[Finding]:
        """Yield a warning if the game will pick its own entity, or will read a condition in another way."""
        rival = versions.version_to_beat(self._id) if self._settings.kind == "entity" else ()
        stated = description["min_engine_version"]
        if versions.parse_version(stated.value) < rival:
            yield stated.finding(
                'The game\'s own "{id}" states the version {version}, and this file states less, so the game may go '
                "on using its own.",
                codes.OUTRANKED,
                args={"id": self._id, "version": versions.version_text(rival)},
            )
        conditions = {clip.source: clip.format_settings.condition for clips in self._clips for clip in clips.values()}
        conditions |= {model.model.armature: model.show_when for model in self._converted.models[1:]}
        yield from versions.precedence_findings(conditions, engine_version(self._resources))

    def _played_twice(self, start: Node) -> Iterator[Finding]:
        """Yield a warning for each clip with a Play When that one of the imported controllers plays as well."""
        table = {short_name.lower(): name.lower() for short_name, name in default_first(start["animations"]).items()}
        clips = {name.lower(): clip for clips in self._clips for name, clip in clips.items()}
        for controller, content in self._origin.parts.get("animation_controllers", {}).items():
            for short_name in Wiring.played_by(Node(content, NOWHERE)["animation_controllers"][controller]):
                clip = clips.get(table.get(short_name, ""))
                if clip and clip.format_settings.condition and not controller.endswith(f".{short_name}"):
                    yield codes.UNSUPPORTED_SETTING(
                        'The controller "{controller}" also plays "{clip}", so its Play When does not stop it, and '
                        "the two may add up.",
                        args={"controller": controller, "clip": clip.source},
                        remedy="Clear the clip's Play When, or take the clip out of that controller.",
                        clip=clip.source,
                    )
