"""Voting Room: work out how each voter's word becomes a vote, and join the side that wins."""

from squidtui_tasks.voting.game import VotingRoom

__all__ = ["VotingRoom"]
