"""Runs a panel's `draw` without a window. Each call is checked against Blender's own description of UILayout."""

import inspect

import bpy

_CONTAINERS = {"row", "column", "box", "split", "grid_flow"}
_SETTINGS = {prop.identifier for prop in bpy.types.UILayout.bl_rna.properties}


def on_label(_text):
    """Gets each text that Blender would translate. A test can put something else here."""


def operator_type(name):
    group, _, short = name.partition(".")
    return getattr(getattr(bpy.ops, group), short).get_rna_type()


def stand_in(cls, layout, **attributes):
    """Blender alone can make a panel, so this takes over its methods."""
    ours = [base for base in reversed(cls.__mro__) if base.__module__.startswith("blockrig")]
    members = {
        name: value
        for base in ours
        for name, value in vars(base).items()
        if inspect.isfunction(value) or name in ("shown", "bone_label")
    }
    return type(cls.__name__, (), {**members, "layout": layout, **attributes})()


class Button:
    def __init__(self, name):
        vars(self)["_properties"] = operator_type(name).properties

    def __setattr__(self, name, value):
        assert name in self._properties


class Layout:
    def __init__(self, drawn=None):
        vars(self).update(drawn=[] if drawn is None else drawn, pointers={})

    def __setattr__(self, name, value):
        assert name in _SETTINGS

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **keywords):
            for keyword, value in keywords.items():
                if parameters[keyword].type == "ENUM":
                    assert value in parameters[keyword].enum_items
            self.drawn.append(keywords.get("text"))
            if keywords.get("text") and keywords.get("translate", True):
                on_label(keywords["text"])
            if name in _CONTAINERS:
                return Layout(self.drawn)
            return getattr(Layout, f"_{name}")(self, *arguments)

        return call

    def _label(self):
        pass

    _separator = _label

    def _context_pointer_set(self, name, value):
        assert isinstance(value, bpy.types.bpy_struct)
        self.pointers[name] = value

    def _panel(self, _name):
        return Layout(self.drawn), Layout(self.drawn)

    def _prop(self, owner, name):
        owner.path_resolve(name) if name.startswith("[") else owner.bl_rna.properties[name]
        self.drawn.append(name)

    _prop_menu_enum = _prop

    def _prop_enum(self, owner, name, value):
        self.drawn.extend([name, owner.bl_rna.properties[name].enum_items[value].identifier])

    def _prop_search(self, owner, name, source, collection):
        self._prop(owner, name)
        assert source.bl_rna.properties[collection].type == "COLLECTION"

    def _operator(self, name):
        self.drawn.append(name)
        return Button(name)

    def _operator_enum(self, name, choice):
        assert operator_type(name).properties[choice].type == "ENUM"
        self.drawn.append(name)

    _operator_menu_enum = _operator_enum

    def _menu(self, name):
        with bpy.context.temp_override(**self.pointers):
            stand_in(getattr(bpy.types, name), self).draw(bpy.context)

    def _popover(self, name):
        self.drawn.append(getattr(bpy.types, name).bl_label)

    def _template_list(self, name, identifier, owner, collection, active_owner, active):
        assert active_owner.bl_rna.properties[active].type == "INT"
        cls = getattr(bpy.types, name)
        listing = stand_in(cls, self, list_id=identifier, filter_name="", bitflag_filter_item=1 << 30)
        items = list(getattr(owner, collection))
        flags = (
            listing.filter_items(bpy.context, owner, collection)[0]
            if hasattr(listing, "filter_items")
            else [1] * len(items)
        )
        count = len(inspect.signature(listing.draw_item).parameters)
        for index, (item, flag) in enumerate(zip(items, flags, strict=True)):
            if flag:
                self.drawn.append(("row", item.name))
                listing.draw_item(*(bpy.context, self, owner, item, 0, active_owner, active, index)[:count])


def sidebar():
    """What each visible panel draws: property names, operator ids and texts."""
    drawn = {}
    for name in dir(bpy.types):
        cls = getattr(bpy.types, name)
        if name.startswith("BLOCKRIG_PT_") and (not hasattr(cls, "poll") or cls.poll(bpy.context)):
            stand_in(cls, layout := Layout()).draw(bpy.context)
            drawn[name.removeprefix("BLOCKRIG_PT_")] = layout.drawn
    return drawn
