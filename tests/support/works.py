"""Texts to protect, written for these tests, with others on the same subjects."""

from sentinel.services.copies.works import add_work, publish_works

WORKS = {
    "en": (
        "The lighthouse keeper of Varrow Point kept a ledger of every lantern that failed. "
        "Each winter the salt crept into the brass fittings and turned the hinges green. "
        "He polished the great lens with vinegar and chamois until his knuckles cracked. "
        "Ships that passed in fog sounded their horns twice, and he answered with a bell. "
        "Nobody from the mainland visited between November and the first herring run. "
        "His daughter mailed seed catalogues, although nothing would grow on the granite. "
        "When the ministry installed an electric beacon, he copied its manual by hand. "
        "Afterwards he climbed the ninety steps anyway, carrying an empty can of paraffin. "
        "The inspectors found his final entry pressed beneath a jar of pickled walnuts. "
        "It recorded a calm sea, a steady barometer and one cormorant asleep on the rail. "
        "Fishermen still lower their voices when they round the headland after sunset."
    ),
    "zh": (
        "青石镇的钟表匠每天清晨都会擦拭橱窗里那座停摆多年的铜钟。他说这座钟记得镇上发生过的每一场洪水。"
        "学徒们不相信，却总在打烊以后偷偷转动生锈的发条。冬天来临时，河面结了薄冰，邮差只好绕道从山路送信。"
        "钟表匠收到一封没有署名的来信，里面夹着一枚细小的齿轮。他戴上放大镜，整整三个夜晚没有合眼。"
        "第四天黎明，铜钟忽然敲响，惊飞了屋檐下所有的麻雀。镇长带着乐队赶来庆祝，却发现店门已经锁上。"
        "柜台上只留下一张字条，请大家记得按时给窗边的兰花浇水。从那以后，再也没有人见过这位沉默的老人。"
    ),
    "ja": (
        "霧ヶ浦の古い郵便局には、宛先のない手紙だけを集めた木箱が置かれていた。"
        "局長は毎朝その箱を開け、湿った封筒を一枚ずつ窓辺で乾かした。"
        "春になると燕が軒下に巣を作り、配達員の帽子を何度も汚した。"
        "ある雨の午後、見知らぬ少女が錆びた鍵を握って窓口に現れた。"
        "彼女は祖母が五十年前に書いた葉書を探していると静かに告げた。"
        "二人は倉庫の奥で夜明けまで埃だらけの帳簿をめくり続けた。"
        "見つかった葉書には、灯台の絵と短い謝罪の言葉が残っていた。"
        "少女は深く頭を下げ、始発の連絡船で対岸の町へ帰っていった。"
        "それ以来、局長は木箱の隣に小さな椅子を用意している。"
    ),
}
SAME_SUBJECT = {
    "en": "A lighthouse keeper had to trim wicks, wind clockwork and note passing ships. Salt "
    "ruins brass, so the great lens and its fittings needed daily care. Once an electric "
    "beacon arrived from the mainland, most stations lost their staff within a decade.",
    "zh": "修理铜钟需要耐心。钟表匠先拆下发条和齿轮，再用放大镜检查磨损，学徒们通常负责清洗零件。"
    "很多小镇的老店如今已经关门，橱窗里只剩灰尘。",
    "ja": "郵便局では宛先のない手紙を一定の期間だけ保管する。配達員は葉書や封筒を窓口に戻し、"
    "局長が帳簿に記録してから倉庫へ移す決まりになっている。",
}
FILLER = [
    (
        "Our cycling club meets on Thursdays behind the bakery. Bring a pump, spare tubes and "
        "lights, since the return leg follows an unlit towpath for about seven miles."
    ),
    (
        "To repot a fern, loosen its roots gently, choose a container two fingers wider than "
        "before and water from below until the compost darkens at its surface."
    ),
]


def register(store, **texts):
    for name, text in texts.items():
        add_work(store, name, text)
    return publish_works(store)
