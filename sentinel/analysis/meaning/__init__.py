"""What a post means: its concept phrases, its facts, and whether it offers or only talks."""

from sentinel.analysis.meaning.facts import read_facts
from sentinel.analysis.meaning.judgement import Judgement, judge
from sentinel.analysis.meaning.phrases import concept_phrases

__all__ = ["Judgement", "concept_phrases", "judge", "read_facts"]
