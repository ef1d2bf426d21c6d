"""Finding listed phrases in a text, however they are disguised.

One automaton runs over the text's skeleton, in which everything that a disguise can change is
folded away. That finds too much, so each candidate is then examined in the text itself.
"""

from sentinel.analysis.matching.matcher import Match, Matcher

__all__ = ["Match", "Matcher"]
