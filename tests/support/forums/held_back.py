"""Forms that were written apart from the crawler, after habits of engines that it had not seen."""

from random import Random

from tests.support.forums.form import Form
from tests.support.forums.languages import TIME_TAG, Dates, Language
from tests.support.forums.layouts import Layout
from tests.support.forums.schemes import Scheme, slugify

FRENCH = Language(
    code="fr",
    boards="Discussions générales|Atelier|Jardin et potager|Entraide|Le bistrot",
    names="mousse|Bouilloire|Vieille Lanterne|galet|RenardCalme|héron|mûre_sauvage|Encrier",
    openings="Je crois que|La semaine dernière,|Curieusement,|À mon avis,|Franchement,",
    subjects="le vieux vélo|notre potager|ce télescope|le poste de radio|mon levain",
    remarks="a demandé {n} petites réparations|a tenu {n} nuits de gel"
    "|est décrit à la page {n} du manuel|vaut mieux que les {n} autres",
    titles="Besoin d'aide pour {}|Faut-il garder {} après {n} pannes ?|Notes sur {}, partie {n}",
    short="Merci !|Pareil ici.",
    signatures="Mesurer deux fois, couper une fois.|Envoyé depuis la cabane du jardin",
    advert="Publicité : des outils de jardin solides, livrés chez vous. Code",
    labels="Accueil|Connexion|Répondre|Citer|{} a écrit :|Modifié par {}|Messages|Inscrit le|Vues"
    "|Suivant|Précédent|Calendrier|Annonce|Cette discussion est introuvable."
    "|Vous devez être connecté pour voir cette page.|Discussions similaires",
)
RUSSIAN = Language(
    code="ru",
    boards="Общий раздел|Мастерская|Сад и огород|Помощь|Курилка",
    names="мох|Чайник|Старый Фонарь|galka|ТихийЛис|цапля|ежевика|Чернильница",
    openings="По-моему,|На прошлой неделе|Как ни странно,|После переезда|Честно говоря,",
    subjects="старый велосипед|наш парник|этот телескоп|запасной приёмник|кухонный таймер",
    remarks="пережил {n} холодных ночей|описан на странице {n}|оказался лучше остальных {n}"
    "|заработал с попытки номер {n}",
    titles="Помогите: {}|{} после {n} ремонтов|Заметки про {}, часть {n}",
    short="Спасибо!|У меня так же.",
    signatures="Семь раз отмерь, один раз отрежь.|Отправлено из сарая",
    advert="Реклама: надёжный садовый инструмент с доставкой. Промокод",
    labels="Главная|Вход|Ответить|Цитата|{} писал(а):|Сообщение отредактировал {}|Сообщений"
    "|Регистрация|Просмотров|Вперёд|Назад|Календарь|Важно|Тема не найдена."
    "|Для просмотра этой страницы нужно войти.|Похожие темы",
)
KOREAN = Language(
    code="ko",
    boards="자유게시판|공방|텃밭|질문과 답변|잡담",
    names="이끼|주전자|낡은등불|pebble|조용한여우|왜가리|산딸기|잉크병",
    openings="제 생각에는|지난주에|이상하게도|이사한 뒤로|솔직히",
    subjects="낡은 자전거|우리 집 토마토|예비 라디오|부엌 시계|빌린 카누",
    remarks="때문에 {n}번이나 고생했습니다|이야기는 설명서 {n}쪽에 있습니다"
    "|덕분에 {n}가지를 배웠습니다",
    titles="{} 질문 있습니다|{} {n}번 고친 후기|{} 기록 {n}편",
    short="감사합니다.|저도 그래요.",
    signatures="두 번 재고 한 번 자르자.|마당 창고에서 보냄",
    advert="광고: 튼튼한 원예 도구를 집까지 배송합니다. 쿠폰",
    labels="홈|로그인|답변|인용|{}님의 글:|{}님이 수정함|게시물|가입일|조회|다음|이전|달력|공지"
    "|글이 존재하지 않습니다.|로그인 후 이용해 주세요.|관련 글",
)
TAIWANESE = Language(
    code="zh-TW",
    boards="Chat|Workshop|Garden|Help|Misc",
    names="moss|kettle|lantern|pebble|quietfox|egret|hawthorn|inkpot",
    openings="我覺得|上個禮拜|說來奇怪，|搬家以後|老實說，",
    subjects="那台舊腳踏車|陽台上的番茄|備用收音機|這支望遠鏡|廚房的時鐘",
    remarks="修了{n}個小毛病|比另外{n}個都好|撐過了{n}個寒夜|在手冊第{n}頁有說明",
    titles="[問題] 請教{}|[心得] {}修了{n}次|[閒聊] 關於{}的筆記 {n}",
    short="推|謝謝分享",
    signatures="量兩次，再下鋸。|來自院子盡頭的小木屋",
    advert="贊助：耐用的園藝工具，送貨到府。折扣碼",
    labels="首頁|登入|回覆|引用|※ 引述《{}》之銘言：|※ 編輯: {}|文章|註冊|人氣|下頁|上頁|行事曆"
    "|置底|找不到這篇文章。|請先登入。|相關文章",
    stop="。",
    space="",
)


def by_stamp(kind, number, name):
    if kind != "thread":
        return name()
    return f"M.{1_700_000_000 + number * 7207}.A.{Random(number).randrange(4096):03X}"


def by_table_name(kind, number, name):
    return ["free", "diy", "farm", "qa", "talk"][number - 1] if kind == "board" else str(number)


def by_token(kind, number, name):
    if kind != "thread":
        return slugify(name())
    return "".join(Random(number).choices("abcdefghjkmnpqrstuvwxyzABCDEFGH0123456789", k=8))


PLAIN_ROW = (
    '<div class="r-ent"><div class="nrec">{replies}</div><div class="title"><a href="{url}">'
    '{title}</a></div><div class="meta"><div>{author}</div><div class="date">{date}</div></div>'
    "</div>"
)
CELL_ROW = (
    '<tr><td>{id}</td><td>{sticky} <a href="{url}">{title}</a> [{replies}] {pages}</td>'
    '<td><a href="{member}">{author}</a></td><td>{views}</td><td>{date}</td></tr>'
)

HELD_BACK = {
    "held-back-1": Form(
        Scheme(
            board=("bbs/{board}/index.html", "bbs/{board}/index{page}.html"),
            thread=("bbs/{board}/{id}.html", "bbs/{board}/{id}.html?page={page}"),
            member="user/{user}",
            key=by_stamp,
        ),
        Layout(
            opening='<div class="metaline"><span class="tag">作者</span><span class="value">'
            '{author}</span></div><div class="metaline"><span class="tag">時間</span>'
            '<span class="value">{date}</span></div><div class="article">{text}</div>',
            post='<div class="push"><span class="push-tag">→ </span><span class="push-userid">'
            '{author}</span> <span class="push-content">{text}</span> '
            '<span class="push-time">{date}</span></div>',
            posts="{}",
            row=PLAIN_ROW,
            rows='<div class="r-list">{}</div>',
            paragraph="{}\n",
        ),
        TAIWANESE,
        Dates("{t:%a} {month} {t.day} {t:%H:%M:%S %Y}"),
        posts_per_page=100,
        page_numbers=False,
        past_end="missing",
    ),
    "held-back-2": Form(
        Scheme(
            board=("f{board}-{board_slug}", "f{board}p{offset}-{board_slug}"),
            thread=("t{id}-{slug}", "t{id}p{offset}-{slug}"),
            member="u{user}",
            aliases=("t{id}-{slug}?view=newest",),
            actions=("post?t={id}&mode=reply", "post?p={post}&mode=quote"),
        ),
        Layout(
            post='<dt id="c{id}"><a href="{member}">{author}</a> le {date} '
            '<a href="{permalink}">n°{number}</a></dt><dd><div>{quote}{text}</div>{signature}'
            '{edited}<a href="{action}">{w[quote]}</a></dd>',
            posts='<dl class="fil">{}</dl>',
            row=CELL_ROW,
            rows="<table>{}</table>",
            signature='<div class="sig">{}</div>',
        ),
        FRENCH,
        Dates(
            "{t.day} {month} {t.year} à {t:%H:%M}",
            months="janvier février mars avril mai juin juillet août septembre octobre novembre "
            "décembre",
            near=("Aujourd'hui à {t:%H:%M}", "Hier à {t:%H:%M}"),
        ),
        first_id=900,
        posts_per_page=15,
        missing=302,
        past_end="empty",
    ),
    "held-back-3": Form(
        Scheme(
            board=("{board}", "{board}-0-{page}"),
            thread=("{board}-{id}-1", "{board}-{id}-{page}"),
            member="index/8-{user}",
            permalink="{board}-{id}-{post}-16",
            actions=("{board}-{id}-0-17-1", "{board}-{id}-{post}-18-1"),
        ),
        Layout(
            post='<tr><td class="top"><a href="{member}">{author}</a></td><td class="top">Дата: '
            '{date} | <a name="{id}" href="{permalink}">{number}</a></td></tr><tr><td class="info">'
            '{w[posts]}: {count}<br>{w[joined]}: {joined}</td><td class="msg"><span>{quote}{text}'
            '</span>{edited}{signature}</td></tr><tr><td colspan="2"><a href="{action}">{w[quote]}'
            "</a></td></tr>",
            posts='<table class="gTable">{}</table>',
            row=CELL_ROW,
            rows='<table class="gTable">{}</table>',
            quote='<div class="bbQuoteBlock"><b>{wrote}</b><div>{text}</div></div>',
            advert='<tr><td colspan="2" class="msg">{}</td></tr>',
            paragraph="{}<br>",
        ),
        RUSSIAN,
        Dates(
            "{t.day} {month} {t.year}, {t:%H:%M}",
            months="января февраля марта апреля мая июня июля августа сентября октября ноября "
            "декабря",
            near=("Сегодня, {t:%H:%M}", "Вчера, {t:%H:%M}"),
        ),
        encoding="windows-1251",
        base="/forum/",
        missing=200,
        adverts=True,
    ),
    "held-back-4": Form(
        Scheme(
            board=("board.php?bo_table={board}", "board.php?bo_table={board}&page={page}"),
            thread=(
                "board.php?bo_table={board}&wr_id={id}",
                "board.php?bo_table={board}&wr_id={id}&cpage={page}",
            ),
            member="profile.php?mb_id={user}",
            actions=("write.php?w=r&wr_id={id}", "good.php?c_id={post}"),
            key=by_table_name,
        ),
        Layout(
            opening='<section id="v_info"><span class="sv_member">{author}</span> <strong>'
            '{w[views]} {count}</strong> <strong>{date}</strong></section><section id="v_atc">'
            '<div id="v_con">{text}</div></section>',
            post='<article id="c_{id}"><header><span class="sv_member">{author}</span> '
            '<span class="hdinfo">{date}</span></header><div class="cmt">{quote}{text}</div>'
            '<a href="{action}">{w[reply]}</a>{children}</article>',
            posts='<section id="vc">{}</section>',
            children='<div style="margin-left:50px">{}</div>',
            row=CELL_ROW,
            rows='<table class="tbl">{}</table>',
        ),
        KOREAN,
        Dates("{t:%Y.%m.%d %H:%M}", ago=("{}분 전", "{}시간 전", "{}일 전")),
        base="/bbs/",
        first_id=21_000,
        id_step=6,
        missing=200,
        forbidden=200,
        related=True,
    ),
    "held-back-5": Form(
        Scheme(
            board=("c/{board_slug}/{board}", "c/{board_slug}/{board}?page={index}"),
            thread=("t/{slug}/{id}", "t/{slug}/{id}?page={index}"),
            member="u/{user}",
            unlinked=("t/{id}", "t/{id}?page={index}"),
            wrong_slug="redirect",
        ),
        Layout(
            post='<div class="crawler-post" id="post_{number}"><div class="meta"><span '
            'itemprop="author"><a href="{member}"><span itemprop="name">{author}</span></a></span> '
            '{date} <span itemprop="position">{number}</span></div><div class="post" '
            'itemprop="text">{quote}{text}</div><div><span>{count} Likes</span></div></div>',
            posts="{}",
            row=CELL_ROW,
            rows='<table class="topic-list">{}</table>',
            quote='<aside class="quote"><div class="title">{wrote}</div><blockquote>{text}'
            "</blockquote></aside>",
        ),
        dates=Dates("{t:%B} {t.day}, {t.year}, {t:%I:%M%p}", markup=TIME_TAG),
        first_id=310,
        id_step=3,
        page_numbers=False,
        past_end="missing",
        missing=410,
        sitemap=True,
    ),
    "held-back-6": Form(
        Scheme(
            board=("s/{board}", "s/{board}/p{page}"),
            thread=("post/{id}/{slug}", "post/{id}/{slug}/p{page}"),
            member="people/{user}",
            key=by_token,
            wrong_slug="redirect",
        ),
        Layout(
            post='<div class="css-1x9k flex"><div class="css-77qa"><a class="css-p0w" '
            'href="{member}">{author}</a><span class="css-3hd">{date}</span></div>'
            '<div class="css-m21z">{quote}{text}</div><div class="css-77qa"><button>{w[reply]}'
            "</button><button>{count}</button></div></div>",
            posts='<div class="css-zz4">{}</div>',
            row='<a class="css-b81" href="{url}"><div class="css-m21z">{title}</div>'
            '<span class="css-3hd">{author}</span> <span class="css-3hd">{date}</span> '
            "<span>{replies}</span></a>",
            rows='<div class="css-zz4">{}</div>',
            advert='<div class="css-1x9k flex"><div class="css-m21z">{}</div></div>',
        ),
        dates=Dates("{t:%d/%m/%Y %H:%M}", ago=("{}m ago", "{}h ago", "{}d ago")),
        adverts=True,
        related=True,
    ),
}
