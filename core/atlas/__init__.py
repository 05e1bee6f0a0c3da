"""Decides which texels each face of a model gets in a baked texture. Blender then fills them.

A chart is a flat group of polygons that stays in one piece: a side of a cube, or else a single polygon. Its cell is the
rectangle of whole texels around it. `faces` joins the parts and groups their polygons into charts, `density` gives each
chart its size, `layout` places the cells, and `canvas` makes the mesh that is baked. `in_place` copies the cells to
the faces' own UVs, for a model whose UVs must stay.

Texel coordinates count from the top left of a texture.
"""
