"""Figures for print, drawn by matplotlib. Each can be read without colour.

Only `canvas` imports matplotlib as it loads, so composing a figure for a terminal costs nothing.
"""
