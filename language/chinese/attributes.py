"""Chinese words for attributes and relations, by canonical name. A comma separates them."""

ATTRIBUTES = {
    "name": "名字, 姓名, 全名, 名叫, 叫",
    "age": "年龄, 年纪, 岁数",
    "birthday": "生日, 出生日期, 出生年月, 出生年份",
    "lives_in": "居住地, 住在, 住, 住处, 现居, 现居地, 所在城市, 常住地",
    "lives_with": "同住, 一起住",
    "hometown": "家乡, 老家, 籍贯, 故乡, 出生地",
    "nationality": "国籍",
    "job": "职业, 工作, 职位, 职务, 岗位, 工作状态",
    "works_at": "公司, 单位, 工作单位, 雇主, 就职于, 任职于",
    "studies_at": "学校, 就读于, 大学",
    "studied": "专业",
    "marital_status": "婚姻状况, 婚姻状态, 婚姻, 感情状态",
    "owns": "拥有, 有",
    "uses": "使用, 用",
    "allergy": "过敏, 过敏原",
    "health": "病史, 疾病, 健康状况",
    "medication": "用药, 药物",
    "diet": "饮食, 忌口",
    "speaks": "会说",
    "hobby": "爱好, 兴趣, 兴趣爱好",
    "member_of": "会员",
    "located_in": "位置, 地点, 位于, 放在",
    "phone": "电话, 电话号码, 手机号, 手机号码, 联系电话",
    "email": "邮箱, 邮箱地址, 电子邮箱, 电子邮件",
    "address": "地址, 住址, 家庭住址",
    "deadline": "截止日期, 截止时间",
    "timezone": "时区",
    "salary": "工资, 月薪, 薪水, 薪资",
    "education": "学历, 教育背景",
    "height": "身高",
    "weight": "体重",
    "budget": "预算",
    "nickname": "昵称, 外号, 小名",
    "blood type": "血型",
}

RELATIONS = {
    "spouse": "配偶, 爱人, 老伴",
    "wife": "老婆, 妻子, 太太, 媳妇, 媳妇儿, 夫人",
    "husband": "老公, 丈夫, 先生",
    "partner": "对象, 伴侣, 另一半, 恋人",
    "girlfriend": "女朋友, 女友",
    "boyfriend": "男朋友, 男友",
    "fiancee": "未婚妻",
    "fiance": "未婚夫",
    "parent": "父母, 爸妈, 双亲",
    "mother": "妈妈, 母亲, 妈, 老妈",
    "father": "爸爸, 父亲, 爸, 老爸",
    "child": "孩子, 小孩, 娃, 宝宝",
    "son": "儿子",
    "daughter": "女儿, 闺女",
    "sibling": "兄弟姐妹",
    "brother": "兄弟",
    "older brother": "哥哥, 哥, 大哥",
    "younger brother": "弟弟, 弟",
    "sister": "姐妹",
    "older sister": "姐姐, 姐, 大姐",
    "younger sister": "妹妹, 妹",
    "paternal grandmother": "奶奶, 祖母",
    "maternal grandmother": "外婆, 姥姥, 外祖母",
    "paternal grandfather": "爷爷, 祖父",
    "maternal grandfather": "外公, 姥爷, 外祖父",
    "grandson": "孙子, 外孙",
    "granddaughter": "孙女, 外孙女",
    "paternal aunt": "姑姑, 姑妈",
    "maternal aunt": "小姨, 姨妈, 大姨",
    "paternal uncle": "叔叔, 伯伯, 伯父",
    "maternal uncle": "舅舅, 舅",
    "niece": "侄女, 外甥女",
    "nephew": "侄子, 外甥",
    "mother-in-law": "婆婆, 岳母, 丈母娘",
    "father-in-law": "公公, 岳父, 老丈人",
    "sister-in-law": "嫂子, 弟妹",
    "brother-in-law": "姐夫, 妹夫",
    "friend": "朋友, 好友, 好朋友, 哥们",
    "best friend": "闺蜜, 死党, 最好的朋友",
    "neighbour": "邻居",
    "roommate": "室友, 舍友",
    "classmate": "同学",
    "colleague": "同事",
    "manager": "老板, 上司, 领导, 主管, 经理, 上级, 直属领导",
    "subordinate": "下属",
    "cofounder": "合伙人",
    "client": "客户",
    "assistant": "助理, 秘书",
    "mentor": "导师",
    "teacher": "老师",
    "coach": "教练",
    "landlord": "房东",
    "tenant": "房客, 租客",
    "doctor": "医生, 家庭医生, 大夫",
    "dentist": "牙医",
    "therapist": "咨询师, 心理咨询师",
    "vet": "兽医",
    "lawyer": "律师",
    "accountant": "会计",
    "nanny": "保姆",
    "pet": "宠物",
    "dog": "狗, 狗狗, 小狗, 狗子",
    "cat": "猫, 猫咪, 小猫",
}

COUSINS = ("表哥", "表弟", "表姐", "表妹", "堂哥", "堂弟", "堂姐", "堂妹")
"""English has one word for these eight people, so each keeps its own name."""

VERBS = (
    "负责 教 管 养 带 种 租 会 学 做 卖 写 管理 维护 "
    "运营 对接 经营 分管 收藏 擅长 参加 依赖 支持 订 弹 打 练"
)
"""Verbs that can hold of several things at once."""

UNATTACHED = {
    "marital_status": "单身, 离婚, 离异, 离了婚, 丧偶",
    "job": "失业, 待业, 退休, 无业, 自由职业, 自由职业者",
}
"""Values that leave no spouse, or no employer."""

MARRIED = "已婚, 结婚, 结了婚, 再婚, 新婚, 领证, 成家"
ANYTHING = "什么, 啥, 任何, 任何东西, 任何食物"
PLACEHOLDERS = {
    "job": "工作, 辞职, 离职",
    "works_at": "工作, 公司, 单位, 上一家公司, 辞职, 离职, 裁",
    "partner": "分手",
    "medication": "药",
}
"""Words that stand for whatever the attribute holds, as in 我辞职了."""

WEDDING = r"婚|领证|老婆|老公|妻|丈夫|[娶嫁]"
IDLE_IN_VALUE = r"^[一那这][只个条辆台间家套部](?=.)|(?<=..)(?:[市省的]|有限公司|公司)$|岁$"
ANIMALS = (
    "兔, 兔子, 仓鼠, 豚鼠, 龙猫, 鹦鹉, 鸟, 龟, 乌龟, 蜥蜴, 蛇, 鱼, 金鱼, 马, 金毛, 拉布拉多, 泰迪, "
    "柯基, 哈士奇, 柴犬, 边牧, 萨摩耶, 比熊, 博美, 德牧, 法斗, 英短, 美短, 布偶, 暹罗, 橘猫, 狸花猫"
)
