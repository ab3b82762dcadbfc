"""Analysing frames in memory."""

from squidtui.studies.sessions.fits.table import fits_of
from squidtui.studies.sessions.groups import split
from squidtui.studies.sessions.result import results_of


def fits_in(*arguments, **options):
    return fits_of(split(*arguments, **options))


def results_in(*arguments, **options):
    return results_of(split(*arguments, **options))
