"""The file formats, with one folder for each family of formats.

`source` says what a family must provide, and `identify` finds the family of a file. Enabling the add-on loads this
package, so it imports nothing.
"""
