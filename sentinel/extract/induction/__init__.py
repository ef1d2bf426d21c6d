"""Wrapper induction: learning a forum's template from a few thread pages."""
