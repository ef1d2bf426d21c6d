"""The words of dates in common languages, in lower case."""

from functools import cache
from importlib import import_module


def _listed(row: str) -> list[str]:
    return row.split()


def _numbered(*rows: str, first: int) -> dict[str, int]:
    return {word: number for number, row in enumerate(rows, first) for word in row.split()}


MONTHS = _numbered(
    "jan january januar jänner janvier janv enero ene gennaio gen janeiro januari tammikuuta "
    "январь января янв",
    "feb february februar février févr fév febrero febbraio fevereiro fev februari helmikuuta "
    "февраль февраля фев февр",
    "mar march märz mär mrz mars marzo março maart mrt marts maaliskuuta март марта мар",
    "apr april avril avr abril abr aprile huhtikuuta апрель апреля апр",
    "may mai mayo maggio mag maio mei maj toukokuuta май мая",
    "jun june juni juin junio giugno giu junho kesäkuuta июнь июня июн",
    "jul july juli juillet juil julio luglio lug julho heinäkuuta июль июля июл",
    "aug august août aoû agosto ago augustus augusti elokuuta август августа авг",
    "sep sept september septembre septiembre settembre set setembro syyskuuta "
    "сентябрь сентября сен сент",
    "oct october oktober okt octobre octubre ottobre ott outubro out lokakuuta октябрь октября окт",
    "nov november novembre noviembre novembro marraskuuta ноябрь ноября ноя нояб",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro desember des "
    "joulukuuta декабрь декабря дек",
    first=1,
)
ENGLISH_MONTHS = _listed(
    "january february march april may june july august september october november december"
)
# The months' numbers in figures, Chinese and Vietnamese.
NUMERALS = _numbered(
    "1 01 一 một", "2 02 二 hai", "3 03 三 ba", "4 04 四 tư", "5 05 五 năm", "6 06 六 sáu",
    "7 07 七 bảy", "8 08 八 tám", "9 09 九 chín", "10 十 mười",
    "11 十一 mười_một", "12 十二 mười_hai",
    first=1,
)  # fmt: skip
# Without a year beside them, these are far more often ordinary words.
DOUBTFUL_MONTHS = frozenset({"ago", "des", "gen", "mag", "out", "set"})

WEEKDAYS = _numbered(
    "monday montag lundi lunes lunedì segunda maandag måndag mandag понедельник",
    "tuesday dienstag mardi martes martedì terça dinsdag tisdag tirsdag вторник",
    "wednesday mittwoch mercredi miércoles mercoledì quarta woensdag onsdag среда",
    "thursday donnerstag jeudi jueves giovedì quinta donderdag torsdag четверг",
    "friday freitag vendredi viernes venerdì sexta vrijdag fredag пятница",
    "saturday samstag samedi sábado sabato zaterdag lördag lørdag суббота",
    "sunday sonntag dimanche domingo domenica zondag söndag søndag воскресенье",
    first=0,
)

# "_" stands for a space.
DAYS_AGO = _numbered(
    "today heute aujourd'hui aujourd’hui hoy oggi hoje vandaag idag i_dag tänään сегодня dzisiaj "
    "bugün hôm_nay hari_ini 今天 今日 오늘",
    "yesterday gestern hier ayer ieri ontem gisteren igår i_går eilen вчера wczoraj dün hôm_qua "
    "kemarin 昨天 昨日 어제",
    "vorgestern avant-hier anteayer eergisteren позавчера 前天 一昨日 그저께",
    first=0,
)
JUST_NOW = _listed(
    "just_now moments_ago a_moment_ago few_seconds_ago "
    "gerade_eben à_l'instant à_l’instant только_что "
    "刚刚 剛剛 刚才 "
    "たった今 방금"
)

# Seconds in each unit, and the beginnings of its names.
UNITS = {
    1: "sec sek seg сек giây detik saniye 秒 초",
    60: "min мин phút menit dakika 分 분",
    3_600: "hour hr stund std heure hora ora ore uur uren tim tunti час godzin giờ jam saat "
    "小时 小時 時間 시간",
    86_400: "day tag jour día dia giorn dag päivä дн день dni dzień ngày hari gün 天 日 일",
    604_800: "week wk woche semaine semana settiman weken veck uge uke viikko недел tydz tygod "
    "tuần minggu hafta 周 週 星期 주",
    2_592_000: "mo mes mês maand månad måned kuukau мес miesi tháng bulan ay 月 개월 달",
    31_536_000: "year yr jahr an año jaar jaren år vuo год лет lat rok năm tahun yıl 年 년",
}
UNIT_LETTERS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800, "y": 31_536_000}
ONE = _listed("a an one einer einem un une una uno um uma een en ett et 一")
AGO_BEFORE = ["vor", "il_y_a", "hace", "há"]
AGO_AFTER = _listed(
    "ago fa atrás geleden sedan siden sitten назад temu trước yang_lalu lalu önce 前 전"
)

# The Western year before each era's first.
ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "msk": 3, "jst": 9, "kst": 9} | {
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}

OTHER_LANGUAGES = _listed("pl cs sk uk tr id ro hu el bg sr sl lt lv et ca ar he hi th fi hr")


@cache
def other_months() -> dict[str, int]:
    """Month names of further languages, from dateparser's tables, which are slow to load."""
    months: dict[str, int] = {}
    for language in OTHER_LANGUAGES:
        words = import_module(f"dateparser.data.date_translation_data.{language}").info
        for number, name in enumerate(ENGLISH_MONTHS, 1):
            months = dict.fromkeys(words[name], number) | months
    return months
