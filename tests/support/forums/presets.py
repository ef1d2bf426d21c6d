"""Forms for development, each after the manner of a real kind of forum."""

from tests.support.forums import languages, layouts, schemes
from tests.support.forums.form import Form

CHINESE = {"language": languages.CHINESE, "dates": languages.CHINESE_DATES}

PRESETS = {
    "slug-then-id": Form(
        schemes.SLUG_THEN_ID,
        layouts.ARTICLES,
        dates=languages.TAGGED_DATES,
        related=True,
        feed=True,
        sitemap=True,
    ),
    "explicit": Form(
        schemes.EXPLICIT,
        layouts.TABLES,
        dates=languages.AMERICAN_DATES,
        missing=200,
        forbidden=200,
        session="s",
        adverts=True,
        calendar=True,
    ),
    "lossy-redirect": Form(
        schemes.ID_THEN_SLUG,
        layouts.ARTICLES,
        languages.GERMAN,
        languages.GERMAN_DATES,
        base="/community/",
        first_id=48_200,
        past_end="first",
    ),
    "id-folder": Form(
        schemes.ID_FOLDER,
        layouts.LISTS,
        dates=languages.TAGGED_DATES,
        past_end="empty",
        adverts=True,
        feed=True,
    ),
    "slug-only": Form(
        schemes.SLUG_ONLY,
        layouts.THREADED,
        dates=languages.WORDY_DATES,
        base="/forums/",
        past_end="missing",
    ),
    "same-parameter": Form(past_end="first", forbidden=404),
    "implicit": Form(
        schemes.IMPLICIT, layouts.TABLES, **CHINESE, encoding="gbk", missing=200, forbidden=200
    ),
    "millions": Form(
        schemes.SHORT, layouts.OPENING_APART, **CHINESE, first_id=3_104_000, related=True
    ),
    "board-and-offset": Form(
        schemes.BOARD_AND_OFFSET,
        layouts.DIVS,
        languages.JAPANESE,
        languages.JAPANESE_DATES,
        base="/bbs/",
        forbidden=200,
        session="sid",
    ),
    "sparse": Form(schemes.SHORT, layouts.LISTS, first_id=8_100_000_000, id_step=900_000),
    "required-slug": Form(schemes.REQUIRED_SLUG, layouts.TABLES, dates=languages.WORDY_DATES),
    "no-pattern": Form(schemes.NO_PATTERN, layouts.LISTS, posts_per_page=50, calendar=True),
    "javascript": Form(schemes.ID_FOLDER, layouts.ARTICLES, javascript=True),
    "members-only": Form(schemes.EXPLICIT, layouts.DIVS, login=True),
}
