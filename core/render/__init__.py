"""Draws pictures of models without Blender, for previews and icons.

A picture is an array of shape (height, width, 4). Its first row is the top, and it holds RGBA from 0 to 1.
"""
