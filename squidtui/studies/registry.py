"""The list of studies. To add one, subclass `Study` and give it a line here."""

from squidtui.studies.base import Study
from squidtui.studies.coding.study import CodingStudy
from squidtui.studies.pilot.study import PilotStudy
from squidtui.studies.plans.study import PlansStudy
from squidtui.studies.sessions.study import SessionsStudy
from squidtui.studies.staircase.study import StaircaseStudy

STUDIES: list[Study] = [SessionsStudy(), PlansStudy(), StaircaseStudy(), CodingStudy(), PilotStudy()]
