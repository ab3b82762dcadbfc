"""Figures for print, drawn by matplotlib. Each can be read without colour."""
