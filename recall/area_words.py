"""The vocabulary of each area of life. Chinese is indexed by ones and twos, so none is longer."""

from typing import NamedTuple


class Area(NamedTuple):
    phrases: tuple[str, ...]
    """Descriptions for the encoder, which matches them in any language."""
    names: str
    """Words for the area as a whole."""
    words: str
    """Things and doings that belong to it."""


AREAS = {
    "food": Area(
        ("food, meals, cooking, recipes and restaurants", "what to eat for dinner"),
        "food eat meal dish cook recipe snack dessert cuisine diet 吃 饭 菜 餐 美食 食物",
        """restaurant menu breakfast brunch lunch dinner supper takeaway takeout bake grocery picnic
        barbecue pub meat beef pork lamb chicken steak fish seafood shellfish egg cheese dairy milk
        lactose gluten nut peanut vegan vegetarian halal kosher spicy sugar salad soup stew curry
        rice noodle pasta pizza burger sandwich sushi taco dumpling bread cake cookie pie chocolate
        fruit vegetable mushroom onion garlic
        外卖 馆子 食堂 夜宵 宵夜 火锅 烧烤 海鲜 零食 水果 蛋糕 面条 面包 饺子 包子 清真 素食 忌口
        肉 辣 汤 粥 虾 蒜 葱 糖""",
    ),
    "drink": Area(
        ("drinks, coffee, tea, wine and beer",),
        "drink beverage 喝 饮料 饮品",
        """coffee espresso latte cappuccino decaf caffeine tea juice soda smoothie alcohol beer wine
        whisky cocktail sober pub bar cafe 咖啡 拿铁 果汁 可乐 茶 酒""",
    ),
    "travel": Area(
        ("travel, holidays and hotels", "flights, trains and seats"),
        "travel trip holiday vacation visit country city destination 旅游 旅行 出差 度假 城市 国家",
        """hotel hostel resort itinerary tour tourist abroad passport visa luggage flight fly plane
        airline airport aisle cruise ferry boat seasick train beach island sightseeing getaway
        wheelchair mobility 轮椅
        行程 酒店 民宿 景点 景区 机票 飞机 航班 机场 高铁 火车 签证 护照 出国 座位 攻略 晕 船""",
    ),
    "transport": Area(
        ("cars, driving and commuting",),
        "car vehicle commute transport 车 交通 通勤",
        """drive route traffic motorway highway parking petrol taxi bus subway metro tram train bike
        bicycle motorbike truck airport station navigation 导航 路线 地铁 公交 高速 机场 出门 驾""",
    ),
    "music": Area(
        ("music, songs and concerts",),
        "music song instrument band musician 音乐 歌 乐器",
        """playlist album concert gig sing singer jazz rock classical rap guitar piano violin drum
        cello flute saxophone choir radio 演唱 乐队 爵士 摇滚 吉他 专辑 播放 琴 曲""",
    ),
    "screen": Area(
        ("films and television shows",),
        "film movie tv television series 电影 电视 影片 剧",
        """watch cinema episode documentary comedy drama horror thriller anime cartoon sitcom actor
        subtitle trilogy 影院 综艺 动漫 动画 纪录 恐怖 字幕 片""",
    ),
    "games": Area(
        ("video games and board games",),
        "game gaming 游戏",
        "console multiplayer puzzle chess poker rpg esports gamer 手游 桌游 电竞 麻将 棋",
    ),
    "reading": Area(
        ("books, novels and reading",),
        "book read author literature 书 阅读",
        """novel fiction fantasy poetry poem biography memoir comic audiobook library chapter
        小说 散文 传记 漫画 作家 名著 诗 读""",
    ),
    "exercise": Area(
        ("exercise, workouts and sports",),
        "sport exercise workout fitness outdoor 运动 锻炼 健身 体育",
        """gym run jog marathon hike climb swim cycle yoga pilates football soccer basketball
        baseball volleyball tennis badminton golf hockey rugby cricket ski skate surf sail kayak
        canoe boxing karate dance camping 跑步 游泳 瑜伽 爬山 徒步 骑行 滑雪 跳舞 露营 太极 球""",
    ),
    "art": Area(
        ("painting, crafts and museums",),
        "art craft creative artwork 艺术 手工",
        """paint draw sketch sculpture pottery photography knit sew museum gallery exhibition
        theatre theater 摄影 书法 展览 陶艺 博物 画""",
    ),
    "health": Area(
        ("medicine, illness and treatment",),
        "health illness injury medical symptom medicine 健康 身体 病 伤 药",
        """doctor hospital clinic dentist surgery therapy pain ache hurt sick fever flu migraine
        asthma diabetes allergy allergic pill prescription insomnia sprain pregnant
        医生 医院 手术 体检 过敏 感冒 发烧 失眠 血压 血糖 怀孕 疼 痛""",
    ),
    "clothes": Area(
        ("clothes, shoes and fashion",),
        "clothes clothing outfit wear fashion 衣 穿",
        """jacket coat shirt dress skirt trousers jeans suit sweater shoe boot sneaker heels hat
        fabric cotton wool leather 外套 面料 羊毛 鞋 裤 裙 帽""",
    ),
    "shopping": Area(
        ("shopping, brands and gifts",),
        "buy purchase shopping gift 买 购物 礼物",
        "shop store mall brand discount secondhand 入手 下单 网购 商场 超市 品牌 二手",
    ),
    "home": Area(
        ("furniture, housing and decoration",),
        "furniture housing decor 家具 装修",
        """apartment rent landlord mortgage sofa kitchen bedroom bathroom garden renovate
        房子 租房 小区 沙发 厨房 卧室 客厅""",
    ),
    "climate": Area(
        ("heating, air conditioning and room temperature",),
        "temperature 温度",
        """ac aircon conditioner conditioning thermostat heating heater radiator boiler fan degree
        celsius hot cold warm chilly freezing stuffy humidifier humidity
        空调 暖气 地暖 风扇 加湿 除湿 制冷 冷 热 闷""",
    ),
    "lighting": Area(
        ("lamps, lights and blinds",),
        "lighting 灯",
        "lamp dim brightness bright dark blinds curtain 亮度 窗帘 照明 暗",
    ),
    "money": Area(
        ("money, saving and investing",),
        "money finance financial 钱 理财",
        """invest budget savings stock fund crypto loan debt salary tax pension insurance bank
        投资 预算 股票 基金 存款 贷款 工资 保险 银行""",
    ),
    "software": Area(
        ("programming, code and software tools",),
        "programming code software 编程 代码 软件",
        """script function bug debug compile api database framework python javascript typescript
        java rust sql linux editor indent 脚本 函数 程序 框架 接口 缩进""",
    ),
    "schedule": Area(
        ("meetings, appointments and schedules",),
        "schedule meeting appointment calendar 日程 会议 开会",
        "reschedule slot agenda morning afternoon deadline 预约 排期 上午 下午",
    ),
    "learning": Area(
        ("courses, studying and learning",),
        "study course education 学习 课",
        "learn class lesson lecture tutorial exam university college 考试 教程 培训 复习 大学",
    ),
    "pets": Area(
        ("pets and animals",),
        "pet animal 宠物 动物",
        """dog puppy pup cat kitten rabbit hamster parrot bird horse snake turtle tortoise vet
        仓鼠 鹦鹉 猫 狗 兔 龟 鸟""",
    ),
    "family": Area(
        ("family and relatives",),
        "family relative 家人 亲戚 家庭",
        """mother mom mum father dad parent sister brother sibling son daughter kid child wife
        husband grandma grandmother grandpa grandfather aunt uncle cousin niece nephew
        父母 儿子 女儿 孩子 老婆 老公 爷爷 奶奶 外公 外婆 爸 妈 哥 姐 弟 妹""",
    ),
}

CONSTRAINTS = {
    "diet": ("food", "drink"),
    "allergy": ("food", "drink", "health", "pets"),
    "health": ("food", "drink", "health", "exercise", "travel", "transport"),
    "medication": ("drink", "health"),
}
"""The attributes whose facts bind every request in these areas."""
