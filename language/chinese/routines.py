"""How Chinese words a routine: its trigger, its comparisons and what it does."""

TRIGGER_START = r"如果|假如|要是|只要|一旦|每当|每次|每逢|凡是|当(?![天前地时])|若"
TRIGGER_END = r"的时候|的话|时候|(?<![小定准及同按平随暂])时(?![间候钟速段])"
ORDERED_END = (
    r"(?<!^以)(?<!^今)(?<!^往)(?<!，以)(?<![然最午提目])[以之]?[前后](?![面台门排座天年院])"
)
"""An ending that is part of the trigger's meaning: 睡觉前."""
ACTION_START = r"就(?![行好可])|把|将|帮我|帮忙|给我|替我|提醒|通知我|告诉我|叫我|自动|记得|请|麻烦"
VERB = (
    r"打开|开启|启动|关闭|关掉|播放|切换|设置"
    r"|(?<!空)调|开(?![车会始门学])|(?<!玄)关|放(?![学假])|拉|锁|浇|换|设|切|不要|不再|不[开放]|别|不用|喜欢|直接|立即"
)
THINGS = r"电视|手机|电脑|屏幕|冰箱|洗衣机|洗碗机|音箱|洗澡水|一律|默认|统一"
"""Besides the words of INTENTS, these belong to the action."""
EITHER = r"或"
IDLE = (
    r"以后|今后|往后|从现在起|每天|一般|通常|习惯|平时"
    r"|自动|天气|天(?![亮黑])|比较|特别|总是|并且|而且|[我都要了的在是且一到很太]"
)

COMPARISONS = {
    ">": "超过, 高于, 大于, 多于, 高过, 超出, 破, 突破, 过了, 过",
    ">=": "不低于, 不少于, 升到, 涨到, 至少, 上了",
    "reaches": "达到, 到了, 到",
    "<": "低于, 小于, 少于, 不到, 不足, 跌破, 低过",
    "<=": "不超过, 不高于, 降到, 掉到, 跌到, 只剩, 剩下, 剩",
}
TRAILING_COMPARISONS = {">=": "以上, 及以上, 往上", "<=": "以下, 及以下, 以内"}
THAN = "比"
THAN_ENDS = {">": "高, 大, 多, 热", "<": "低, 小, 少, 冷"}
"""比28度高 has its comparison on both sides of the amount."""
UNIT = r"摄氏度|度"
TENTHS = "成"
PERCENT = f"％|{TENTHS}"
OTHER_UNIT = (
    r"分贝|级|公里|元|块|[毫厘]?米|毫秒|千?瓦|伏|公斤|微克|勒克斯|[人条件台]|个(?![小月星钟])人?"
)
RANGE_END = r"之间"
DURATION = r" ?个?(?:秒|分钟|分之|小时|天|周)"
SUBJECT_BREAK = rf"[，；、]|{TRIGGER_START}|并且|而且|或者|[且或]|的时候"

AT_PLACE = r"(?<![不没现正])在$"
IN_ROOM = r"我们?在$"
ARRIVING = r"(?:回到?|到了?|进|(?<![晚早马路])上)$"
ERRAND = r"(?:[订约买]|安排|提醒)[^，；]*$"
_TOWNS = """北京 上海 广州 深圳 天津 重庆 成都 杭州 南京 武汉 西安 苏州 长沙 郑州 青岛 厦门
    宁波 合肥 济南 福州 昆明 沈阳 大连 哈尔滨 长春 南昌 南宁 贵阳 太原 石家庄 兰州 海口
    三亚 拉萨 乌鲁木齐 无锡 东莞 佛山 珠海 香港 澳门 台北 东京 首尔 新加坡 伦敦 巴黎 纽约"""
NAMED_PLACE = (
    r"(?:^|(?<=[，果是要]))(?:我们?|人){0,2}在"
    rf"(?P<name>{'|'.join(_TOWNS.split())}|[^\W在的时]{{1,5}}?[市县镇村家店馆厂室院场站])(?![\w](?<=[人庭长]))[里上内]?"
)
ACTIVITIES = {"car": "开车, 行车, 车里, 车内, 车上"}
AWAY = r"[不没]在$"
AFTER_PLACE = r"(?![人具电务长])[里上内中]?"

INTENTS = {
    "remind": "提醒, 通知我, 告诉我",
    "set_alarm": "闹钟, 闹铃, 叫醒, 叫我起",
    "set_volume": "音量, 声音",
    "heat_water": "热水器, 烧水",
    "heat_seats": "座椅加热",
    "set_temperature": "空调, 暖气, 地暖, 温度, 冷气, 制冷, 制热, 取暖, 暖风, 室温",
    "set_lights": "灯, 亮度, 照明",
    "set_curtains": "窗帘, 百叶窗, 遮阳",
    "set_windows": "窗",
    "set_lock": "锁",
    "set_fan": "风扇, 电扇, 新风, 排风, 换气",
    "set_dehumidifier": "除湿, 抽湿",
    "set_humidifier": "加湿",
    "set_purifier": "净化器",
    "set_silence": "静音, 勿扰, 免打扰, 震动",
    "save_power": "省电, 节能模式, 低电量模式",
    "water_plants": "浇, 灌溉",
    "vacuum": "扫地, 吸尘, 拖地",
    "make_coffee": "咖啡机, 煮咖啡",
    "charge": "充电",
    "play_media": "播, 音乐, 歌, 新闻, 电台, 爵士, 有声书, 白噪音, 听",
    "navigate": "导航, 路线",
}
POSITIONS = {
    "front": "前门, 大门",
    "back": "后门",
    "upstairs": "楼上",
    "downstairs": "楼下",
    "outside": "室外, 户外",
    "desk": "台灯",
    "bedside": "床头",
    "car": "车",
}
SWITCHES = {"off": "关, 停, 别, 不要, 拉上, 解锁", "on": "开, 启动", "": "玄关, 开车, 开会, 开始"}
JOINT = r"[，；](?:而|但是?)?|[,;](?![ \d])"
PREAMBLE = r"就|请|都|麻烦|以后|今后|每天|记得|自动|帮我"
