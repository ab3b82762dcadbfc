"""The list of studies. To add one, subclass `Study` and give it a line here."""

from squidtui.studies.base import Study
from squidtui.studies.coding.study import CodingStudy
from squidtui.studies.preregistered.study import Preregistration
from squidtui.studies.rule_finding.study import RuleFindingStudy
from squidtui.studies.staircase.study import StaircaseStudy

STUDIES: list[Study] = [Preregistration(), StaircaseStudy(), CodingStudy(), RuleFindingStudy()]
