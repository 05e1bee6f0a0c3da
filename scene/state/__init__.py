"""Describes all that a result depends on in the scene, so that the cache can tell when it has changed.

A description has every property that is not known to be irrelevant. So what a newer Blender adds can make the cache
miss, but never makes it stale. Where the dependencies cannot be listed, `UnknownStateError` is raised.
"""
