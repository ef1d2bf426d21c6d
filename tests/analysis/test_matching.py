"""Cases of each disguise, and of the ordinary text that resembles it. They are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.analysis.matching import Matcher
from sentinel.text.normalise import Normalised

# A term, and a text in which the part between « and » is that term.
HITS = """
代开发票 专业«代开1发票»，点数低
代开发票 专业«代1开2发3票»，点数低
百家乐 网上«百a家a乐»，注册就送
lucky777 play at «L U C K Y 7 7 7» tonight
lucky777 play at «l/ucky7.7-7» tonight
lucky777 play at «𝐋𝗨𝘊𝙆𝕐❼❼❼» tonight
lucky777 play at«Lucky777»tonight
lucky777 play at «lacky777» tonight
lucky777 play at «l u c k e y 7 7 7» tonight
goldenspin playat«gol den sp in»now
casino the «ᏟᎪᏚⵏΝⲞ» is open
poker play «ⲢꓳᏦᎬᏒ» here
luxor try «lu×or» today
honey sweet «ΗOΝEΥ» here
赌博 本站提供网络«赌博»服务
赌博 他因聚众«赌博»被拘留
赌博 出售«赌博»机
发票 长期代开«发票»，欢迎咨询
发票 本店可以开«发票»
贷款 无抵押«贷款»当天放款
套现 信用卡«套现»秒到
办证 专业«办证»刻章
刷单 招«刷单»员，日结
冰毒 有«冰毒»出售
大麻 高品质«大麻»叶现货
大麻 他吸«大麻»被抓
私服 传奇«私服»今日开区
外挂 出售游戏«外挂»
代考 四六级«代考»包过
盗版 卖«盗版»碟
洗钱 帮人«洗钱»抽成
迷药 出售«迷药»货到付款
假币 高仿«假币»批发
六合彩 香港«六合彩»特码
高利贷 专放«高利贷»的
赌球 世界杯«赌球»平台
枪支 出售«枪支»弹药
贷款 無抵押«貸款»，當天放款
盗版软件 便宜«盜版軟件»
賭博 网上«赌博»平台
办证 專業«辦證»刻章
代开发票 «代開發票»請聯繫
贷款 无抵押«贷 款»秒批
贷款 无抵押«贷　款»秒批
办证 专 业 «办 证» 刻 章
六合彩 香港«六 合 彩»特码
大麻 出售«大 麻»货到付款
大麻 出售«大*麻»，货到付款
刷单 兼职«刷\u200d单»日结
套现 花呗«套\u00ad现»
百家乐 真人«百\ufeff家\u2060乐»
赌博 网上«赌.博»平台
赌博 网上«赌……博»平台
赌博 网上«赌-博»平台
赌博 网上«赌丶博»平台
赌博 网上«赌、博»平台
赌博 网上«赌$博»平台
百家乐 真人«百/家/乐»开户
百家乐 真人【«百】【家】【乐»】开户
代开发票 «代，开，发，票»找我
代开发票 «代@开@发@票»找我
代开发票 «代_开_发_票»找我
六合彩 «六★合★彩»内幕
贷款 小额«贷💰款»秒批
贷款 小额«贷❤️款»秒批
刷单 兼职«刷👨‍👩‍👧单»日结
赌博 网上«赌bo»平台
赌博 网上«du博»平台
赌博 网上«dubo»平台
赌博 网上 «du bo» 平台
赌博 网上«DU博»平台
发票 代开«fa票»
发票 本店代开«发piao»优惠
发票 正规«fā piào»请联系
贷款 无抵押«dai款»当天到账
贷款 无抵押«贷kuan»当天到账
大麻 出售«da麻»
大麻 出售«大ma»货到付款
办证 专业«ban证»刻章
刷单 兼职«shua单»日结
套现 信用卡«tao现»
微信 加«wei信»详聊
百家乐 真人«bai家le»开户
百家乐 真人«baijiale»开户
六合彩 香港«六he彩»特码
六合彩 香港«6合彩»特码
六合彩 香港«⑥合彩»特码
六合彩 香港«liu合彩»特码
代开发票 «dai kai fa piao»请联系
银行卡 收购«银hang卡»
高利贷 专放«高利dai»
赌博 网上«堵博»平台
赌博 网上«赌搏»平台
赌博 网上«睹博»稳赚
微信 加«薇信»详聊
贷款 无抵押«代款»当天到账
贷款 小额«带款»秒批
发票 正规«发漂»请联系
发票 正规«发嘌»
办证 专业«办症»刻章
办证 专业«伴证»刻章
刷单 兼职«刷丹»日结
刷单 兼职«唰单»日结
发票 代开«发嘌»
套现 信用卡«套线»秒到
冰毒 出售«冰独»
冰毒 出售«兵毒»
大麻 出售«大蔴»
大麻 出售«大痲»货到付款
六合彩 香港«六和彩»特码
六合彩 香港«六合采»特码
六合彩 香港«陆合彩»特码
百家乐 真人«百加乐»开户
百家乐 真人«白家乐»开户
百家乐 真人«佰嘉乐»开户
高利贷 专放«高丽贷»
高利贷 专放«高利代»
海洛因 出售«海落因»
海洛因 出售«海络茵»
摇头丸 出售«摇头玩»
老虎机 在线«老虎鸡»爆分
代开发票 本公司«带开发飘»
代开发票 本公司«戴开发票»
信用卡套现 «信用咔套线»秒到
K粉 出售«k粉»
K粉 出售«Ｋ 粉»
VIP会员 低价«vip會員»
casino Best «CaSiNo» bonus
casino «casino»888.example
casino 欢迎来«casino»玩
casino the «casino»'s bonus
casino Best «𝐜𝐚𝐬𝐢𝐧𝐨» bonus
casino Best «ⓒⓐⓢⓘⓝⓞ» bonus
casino Best «ᴄᴀsɪɴᴏ» bonus
casino Best «🅲🅰🆂🅸🅽🅾» bonus
casino Best «cásínò» bonus
casino Best «c̶a̶s̶i̶n̶o»̶ bonus
casino Best «САSINО» bonus
casino Best «cαsinο» bonus
viagra cheap «vіаgrа» here
viagra cheap «v1agra» here
viagra cheap «vlagra» here
viagra cheap «v!@gr@» here
viagra cheap «V1AGR4» here
casino Best «c@$ino»!
casino Best «c4s1n0» bonus
casino Best «ca5ino» bonus
poker play «p0k3r» now
loan fast «l0an» today
loan fast «1oan» today
loan fast «l04n» today
loan fast «l0ans» today
bet place a «b3t» now
weed good «w33d» here
weed good «weeeed» here
casino Best «casinooo»!
viagra cheap «viiiagra» here
slots free «$lots» here
cash fast «ca$h» here
bet365 join «bet 365» now
casino Best «c.a.s.i.n.o» bonus
casino Best «c-a-s-i-n-o» bonus
casino Best «c_a_s_i_n_o» bonus
casino Best «c!a!s!i!n!o» bonus
casino Best «c. a. s. i. n. o» bonus
casino a «c a s i n o» I like
casino Best «cas ino» bonus
casino Best «ca si no» bonus
casino Best «cas*ino» bonus
casino Best «cas🎰ino» bonus
casino Best «cas\u200bino» bonus
casino Best🎰«casino»🎰bonus
bet place a «b e t» now
loan fast «l o a n» today
loan fast «lo*an» today
keygen with «key-gen» included
bet he «bets» daily
bet online «betting» site
loan payday «loans» here
gamble online «gambling» site
gamble he «gambled» it all
crack «cracked» software
lottery two «lotteries» a week
copy «copied» discs
sell «sold» out
counterfeit «counterfeiting» ring
replica_watch «replica-watches» here
replica_watch «ReplicaWatch» here
replica_watch «r e p l i c a  w a t c h» here
replica_watch «r3plica w4tches» here
sell_drugs he «sells drugs» here
free_spins one «free spin» daily
fake_id «fake IDs» made
c++ learn «C++» now
🎰 play «🎰» now
казино лучшее «КАЗИНО» здесь
казино лучшее «кaзинo» здесь
카지노 온라인 «카지노»에서
カジノ オンライン«カジノ»で稼ぐ
カジノ «カジノ»サイトはこちら
カジノ オンライン«カ ジ ノ»で稼ぐ
カジノ オンライン«カ・ジ・ノ»で稼ぐ
カジノ オンライン«力ジノ»で稼ぐ
カジノ オンライン«かじの»で稼ぐ
バカラ «ﾊﾞｶﾗ»必勝法
コピー ブランド«ｺﾋﾟｰ»品
スロット «スロット»マシン
ローン 即日«ローン»可能
大麻 «大麻»を販売します
覚醒剤 «覚 醒 剤»あります
闇金 «闇金»から借りる
"""

MISSES = """
上分 再加上3分就及格
lucky777 lucky778 is my name
lucky777 lucky7770 is my name
lucky777 mucky777 is my name
windows_10 windows 1.0 came out in 1985
goldenspin a goldenspine cactus
бал морской вал
大麻 这可是个大麻烦
大麻 他扛着一个大麻袋
大麻 一只大麻雀飞过
大麻 加拿大麻省都去过
大麻 这 下 有 大 麻 烦 了
大麻 这里的大麻花很好吃
大麻 东北的大麻哈鱼
白粉 每天喝蛋白粉
白粉 黑板上的白粉笔
办证 主办证书颁发仪式
办证 公司承办证券业务
办证 他去办正事了
私服 他很自私服务也差
外挂 窗外挂着灯笼
外挂 门外挂号的人很多
刷单 这家印刷单位很大
刷单 牙刷单价五元
微信 稍微信任他一点
代考 古代考试很难
代考 现代考古学
套现 这套现代家具不错
套现 一套现成的方案
发票 开发票务系统
发票 这部电影引发票房热潮
冰毒 溜冰毒辣的太阳下
赌球 我们打赌球队会赢
枪支 他用手枪支撑着身体
洗钱 我去清洗钱包
迷药 他沉迷药物研究
毒品 消毒品牌推荐
赌博 我不想赌，博一个未来吧
赌博 别再赌。博物馆见
赌博 我跟他打赌……博士不会来
贷款 还完房贷，款式再挑
大麻 房间很大，麻雀很多
大麻 雨下得很大。麻烦你关窗
办证 这事不好办，证据不足
刷单 这个要先刷；单位再报销
百家乐 走访了上百家，乐在其中
六合彩 我家在六合，彩虹很美
代开发票 这个时代，开发票务系统不难
赌博 他打算出国读博
大麻 广场上的大妈在跳舞
大麻 骑着高头大马
大麻 这个房间大吗
大麻 给照片打码
冰毒 电脑中了病毒
微信 他在村里很有威信
博彩 我爱吃菠菜
代考 此事尚待考证
私服 这位师傅手艺好
白粉 他考了一百分
枪支 不能强制执行
盗版 他到办公室去了
发票 走路有点发飘
套现 他在讨嫌
办证 班长办正经事
刷单 刷蛋液再烤
洗钱 饭前洗前臂
假币 价比三家
贷款 这个网络带宽不够
贷款 货款已经付清
百家乐 他是个败家了的人
六合彩 留何才好
赌博 他用的是dubbo框架
大麻 他说这是drama
bet the alphabet song
bet between you and me
bet a better idea
bet Tibet is high
bet the beta release
bet to aid and abet
bet it must be true
bet let it be. T is next
bet a l p h a b e t
bet the alph4bet song
20g see page 209
bet room 837 is free
bet so much betttter
loan Sloane Square
loan say hello and go
loan lo, an angel
loan 10 an hour
pill a soft pillow
pill the caterpillar
slot the sloth sleeps
slots it's lots of fun
slots he has lots
weed a tweed jacket
weed we edited it
meth a method of something
meth I met her
meth give me the book
heroin the heroine of the book
heroin the hero in the film
heroin our hero-in-chief
casino Monte Cassino
casino occasion or not
poker the spokesperson
crack a cracker with cheese
carding a birthday card
cash a cashew nut
bail a tennis ball
fail in the fall
wed we'd go
cop мусор и сор
bet365 bet3650
replica_watch It is no replica. Watch closely
replica_watch a replica watchtower
fake_id a fake idea
free_spins carefree spins
c++ abc++
ローン ドローンを飛ばす
ローン クローン技術
注册机 新会员注册即送彩金
スロット スロットルを開ける
シャブ しゃぶしゃぶを食べる
バカラ そんなばからしい話
カジノ 昨日のかじのニュース
"""


def cases(table):
    lines = (line.split(" ", 1) for line in table.strip().split("\n"))
    return [(term.replace("_", " "), text) for term, text in lines]


@pytest.fixture(scope="module")
def matcher():
    return Matcher({term for term, _ in cases(HITS) + cases(MISSES)})


def found(matcher, term, original):
    text = Normalised(original)
    spans = (text.span(start, end) for name, start, end in matcher.find(text.text) if name == term)
    return [original[start:end] for start, end in spans]


@pytest.mark.parametrize(("term", "marked"), cases(HITS))
def test_finds_the_term_and_its_place(matcher, term, marked):
    before, _, rest = marked.partition("«")
    written, _, after = rest.partition("»")
    assert [hit.rstrip("\u0336") for hit in found(matcher, term, before + written + after)] == [
        written
    ]


@pytest.mark.parametrize(("term", "text"), cases(MISSES))
def test_leaves_ordinary_text_alone(matcher, term, text):
    assert found(matcher, term, text) == []


def test_a_phrase_may_run_over_a_line_but_not_over_a_paragraph(matcher):
    assert found(matcher, "replica watch", "replica\nwatches") == ["replica\nwatches"]
    assert found(matcher, "replica watch", "replica\n\nwatches") == []


def test_nested_and_repeated_phrases_are_all_found():
    matches = Matcher(["代开发票", "发票", "bet"]).find("代开发票 bet bet")
    assert matches == [("代开发票", 0, 4), ("发票", 2, 4), ("bet", 5, 8), ("bet", 9, 12)]


@pytest.mark.parametrize("written", ["at𝐆𝐎𝐋𝐃𝐄𝐍𝐒𝐏𝐈𝐍now", "𝐆𝐎𝐋𝐃𝐀𝐍𝐒𝐏𝐈𝐍"])
def test_a_disguised_word_may_be_glued_or_one_letter_off(written):
    [(phrase, start, end)] = Matcher(["goldenspin", "silverspin"]).find_disguised(f"Go {written}!")
    assert (phrase, start, end) == ("goldenspin", 3, 3 + len(written))


def test_takes_a_hundred_thousand_terms():
    terms = [f"{chr(0x4E00 + n // 400)}{chr(0x6000 + n % 400)}优惠" for n in range(100_000)]
    assert (terms[77_777], 2, 6) in Matcher(terms).find(f"今日{terms[77_777]}中")


ODD_TEXT = st.text("赌博堵大麻烦dubo cas1n@$!.,。ｶﾞジノか力\u200b\u0301\0ꀀﬁ🔥\n", max_size=14)


@given(st.lists(ODD_TEXT, max_size=4), ODD_TEXT | st.text())
def test_any_terms_give_spans_within_any_text(terms, original):
    text = Normalised(original)
    for _, *span in Matcher([*terms, "赌博", "casino"]).find(text.text):
        start, end = text.span(*span)
        assert 0 <= start < end <= len(original)


@pytest.mark.parametrize(
    ("term", "text"),
    [("mark六", "play mark6 now"), ("ca丶sino", "casino"), ("赌丶博", "网上赌丶博")],
)
def test_numerals_and_strokes_in_a_term_need_no_han_in_the_text(term, text):
    assert [phrase for phrase, _, _ in Matcher([term]).find(text)] == [term]


def test_chinese_terms_are_found_after_texts_without_any():
    matcher = Matcher(["casino", "赌博"])
    assert matcher.find("a casino") == [("casino", 2, 8)]
    assert matcher.find("casino 赌博") == [("casino", 0, 6), ("赌博", 7, 9)]
