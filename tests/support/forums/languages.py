"""The words of generated forums, and their ways of writing dates."""

from dataclasses import dataclass
from datetime import timedelta

UNITS = (timedelta(minutes=1), timedelta(hours=1), timedelta(days=1))


@dataclass(frozen=True)
class Language:
    """Lists are separated by `|`. A sentence is an opening, a subject and a remark."""

    code: str
    boards: str
    names: str
    openings: str
    subjects: str
    remarks: str
    titles: str
    short: str
    signatures: str
    advert: str
    # In the order of LABELS.
    labels: str
    stop: str = "."
    space: str = " "

    def pick(self, field, random):
        return random.choice(getattr(self, field).split("|"))

    def sentence(self, random):
        parts = [self.pick(field, random) for field in ("openings", "subjects", "remarks")]
        return self.space.join(parts).format(n=random.randrange(2, 900)) + self.stop

    def paragraph(self, random):
        return self.space.join(self.sentence(random) for _ in range(random.randint(1, 3)))

    def title(self, random):
        subject = self.pick("subjects", random)
        title = self.pick("titles", random).format(subject, n=random.randrange(2, 900))
        return title[0].upper() + title[1:]

    def words(self):
        return dict(zip(LABELS.split(), self.labels.split("|"), strict=True))


LABELS = (
    "home login reply quote wrote edited posts joined views next previous calendar sticky "
    "missing forbidden similar"
)

ENGLISH = Language(
    code="en",
    boards="General talk|Workshop|Garden and allotment|Help|Off topic",
    names="mossy|tin_kettle|Old Lantern|pebble|QuietFox|heron|bramble_jam|Inkwell",
    openings="I think|Last week|Oddly enough,|In my experience|Since the move|To be fair,",
    subjects="the old bicycle|my sourdough starter|our tomato bed|the spare radio|this telescope"
    "|the kitchen clock|a borrowed canoe|the attic window",
    remarks="needed {n} small repairs|did better than the other {n}|survived {n} cold nights"
    "|took {n} tries to get right|is described on page {n} of the handbook|still surprises me",
    titles="Help with {}|Is {} worth keeping after {n} repairs?|Notes on {}, part {n}"
    "|What I learnt from {} in {n} attempts|{} again",
    short="Thanks!|Same here.|+1",
    signatures="Measure twice, cut once.|Sent from the shed at the end of the garden",
    advert="Sponsored: sturdy garden tools, delivered to your door. Offer code",
    labels="Home|Log in|Reply|Quote|{} wrote:|Last edited by {}|Posts|Joined|Views|Next|Previous"
    "|Calendar|Sticky|The requested thread could not be found."
    "|You must be logged in to view this page.|Similar threads",
)
CHINESE = Language(
    code="zh",
    boards="综合讨论|手工作坊|阳台种菜|新手求助|灌水乐园",
    names="青苔|铁皮水壶|旧灯笼|pebble|安静的狐狸|白鹭|山楂酱|墨水瓶",
    openings="我觉得|上个星期|说来奇怪，|按我的经验，|搬家以后|老实说，",
    subjects="那辆旧自行车|家里的老面|阳台上的番茄|备用收音机|这台望远镜|厨房的挂钟|借来的小船",
    remarks="修了{n}处小毛病|比另外{n}个都好|熬过了{n}个寒夜|试了{n}次才弄好|在手册第{n}页有说明",
    titles="请教{}的问题|{}修了{n}次还值得留吗？|关于{}的笔记（{n}）|折腾{}{n}回的心得|又是{}",
    short="谢谢分享|顶一下|同问",
    signatures="量两遍，再下锯。|来自院子尽头的小木屋",
    advert="赞助商：结实耐用的园艺工具，送货上门。优惠码",
    labels="首页|登录|回复|引用|{} 说：|本帖最后由 {} 编辑|帖子|注册时间|查看|下一页|上一页|日历"
    "|置顶|指定的主题不存在或已被删除。|您需要先登录才能查看此页面。|相关主题",
    stop="。",
    space="",
)
JAPANESE = Language(
    code="ja",
    boards="雑談|工作室|家庭菜園|質問と回答|その他",
    names="こけ玉|やかん|古い提灯|pebble|静かな狐|しらさぎ|木いちご|インク壺",
    openings="実は|先週、|不思議なことに|私の経験では|引っ越してから|正直なところ、",
    subjects="古い自転車|うちのパン種|庭のトマト|予備のラジオ|この望遠鏡|台所の時計|借りたカヌー",
    remarks="は{n}か所の修理が必要でした|は他の{n}個より良かったです|は寒い夜を{n}回越えました"
    "|は説明書の{n}ページに載っています",
    titles="{}について教えてください|{}を{n}回直しました|{}の記録 その{n}|また{}の話",
    short="ありがとうございます。|同じくです。",
    signatures="二度測って一度で切る。|庭の物置から投稿",
    advert="広告：丈夫な園芸用品をご自宅までお届けします。クーポン",
    labels="ホーム|ログイン|返信|引用|{} さんが書きました:|最後に編集したユーザー {}|記事|登録日時"
    "|閲覧数|次へ|前へ|カレンダー|注目|そのトピックは存在しません。"
    "|このページを見るにはログインが必要です。|関連トピック",
    stop="。",
    space="",
)
GERMAN = Language(
    code="de",
    boards="Allgemeines|Werkstatt|Garten und Balkon|Hilfe|Plauderecke",
    names="moosig|Blechkanne|Alte Laterne|kiesel|StillerFuchs|reiher|Brombeere|Tintenfass",
    openings="Ich glaube,|Ehrlich gesagt:|Kaum zu glauben:|Kurzer Bericht:|Nun ja,",
    subjects="das alte Fahrrad|unser Tomatenbeet|das zweite Radio|dieses Fernrohr|die Küchenuhr",
    remarks="brauchte {n} kleine Reparaturen|war besser als die anderen {n}"
    "|überstand {n} kalte Nächte|steht im Handbuch auf Seite {n}",
    titles="Hilfe für {}|Lohnt sich {} nach {n} Reparaturen?|Notizen über {}, Teil {n}",
    short="Danke!|Bei mir genauso.",
    signatures="Zweimal messen, einmal sägen.|Gesendet aus dem Gartenhaus",
    advert="Anzeige: robuste Gartengeräte, frei Haus geliefert. Gutschein",
    labels="Startseite|Anmelden|Antworten|Zitieren|{} schrieb:|Zuletzt bearbeitet von {}|Beiträge"
    "|Dabei seit|Aufrufe|Weiter|Zurück|Kalender|Angeheftet|Das Thema wurde nicht gefunden."
    "|Du musst angemeldet sein, um diese Seite zu sehen.|Ähnliche Themen",
)


@dataclass(frozen=True)
class Dates:
    """Format strings over the time `t`; `month` is its name in `months`."""

    absolute: str
    months: str = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
    # For today and yesterday.
    near: tuple[str, ...] = ()
    # For minutes, hours and days, within the last week.
    ago: tuple[str, ...] = ()
    markup: str = "{text}"

    def write(self, at, now):
        days, unit = (now.date() - at.date()).days, self.precision(at, now)
        if self.ago and now - at < timedelta(weeks=1):
            text = self.ago[UNITS.index(unit)].format((now - at) // unit)
        else:
            style = self.near[days] if days < len(self.near) else self.absolute
            text = style.format(t=at, month=self.months.split()[at.month - 1])
        return self.markup.format(text=text, t=at)

    def precision(self, at, now):
        relative = self.ago and now - at < timedelta(weeks=1)
        return max([UNITS[0], *(unit for unit in UNITS if relative and unit <= now - at)])


TIME_TAG = '<time datetime="{t:%Y-%m-%dT%H:%M:%S%z}">{text}</time>'
ISO_DATES = Dates("{t:%Y-%m-%d %H:%M:%S}")
TAGGED_DATES = Dates("{month} {t.day}, {t.year}", markup=TIME_TAG)
AMERICAN_DATES = Dates(
    "{t:%m-%d-%Y, %I:%M %p}", near=("Today, {t:%I:%M %p}", "Yesterday, {t:%I:%M %p}")
)
WORDY_DATES = Dates(
    "{t:%B} {t.day}, {t.year} at {t:%I:%M %p}",
    ago=("{} minutes ago", "{} hours ago", "{} days ago"),
)
GERMAN_DATES = Dates("{t:%d.%m.%Y, %H:%M}", near=("Heute, {t:%H:%M}", "Gestern, {t:%H:%M}"))
CHINESE_DATES = Dates(
    "{t.year}-{t.month}-{t.day} {t:%H:%M}", ago=("{} 分钟前", "{} 小时前", "{} 天前")
)
JAPANESE_DATES = Dates("{t.year}年{t.month}月{t.day}日 {t:%H:%M}")
