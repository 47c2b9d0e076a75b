"""Chinese function words that the extractor goes by. `english.grammar` explains each."""

JOINER = r"而且|但是|所以|因为|并且"
ADDITIVE = r"另外|还有|而且|顺便|对了|此外|并且|再就是"
CAUSAL = r"所以|因为|因此|既然|如果|只要|的话|那就"
LIST_JOINER = r"和|跟|与|及|以及|还有|或者?|也|对"
AMOUNT = r"[一两二三四五六七八九十几\d]+\s*[个台把辆架只条张间套部本件块盏座]"
"""What counts the thing that follows it."""
HAS = r"[里内中]?面?[还也只共]?[没配设]?有"
THINGS = r"(?:[^，、和与及在]{1,12}[、和与及]){0,8}"
"""The earlier items of a list of things."""

SPEAKER = r"我|本人|咱|俺"
SPEAKER_NAMES = r"我们?|本人|咱们?|俺|用户"
LISTENER = r"[你您](?!好)"
OWN = r"(?:我们?|咱们?|俺)家?的?(?:[那这一][个位只条台辆])?[大小老亲]?"
YOURS = r"[你您]们?家?的?(?:[那这一][个位只条])?[大小老亲]?"
POSSESSIVE = r"家?的?"
OWNS = r"家?的"
AFTER_OWNER = rf"{POSSESSIVE}[把将]?"
"""Whoever does something with a thing owns it, unless the words say who else does."""
ANOTHERS = rf"(?:[他她]们?|别人|人家){AFTER_OWNER}"
OPENS_CLAUSE = r"[他她它]"
REFERS_BACK = r"[他她它这那]|因为|反正|毕竟|不然|否则|尤其|特别是|哪怕|就算|除非|省得|免得|但"
CONCLUDES = r"所以|因此|那就|既然|于是"
CHANGES_SUBJECT = r"对了|顺便|另一件事|话说"

PRONOUNS = {"他": "m", "她": "f", "他们": "any", "她们": "any", "它": "thing", "其": "any"}
NAME = (
    r"[小老][王李张刘陈杨黄赵周吴徐孙马朱胡郭何林罗郑梁谢宋唐韩冯邓曹彭]"
    r"|(?<=[和跟与见找给到])[王李张刘陈杨黄赵吴徐孙朱胡郭林罗郑梁宋唐韩冯邓曹彭][\u4e00-\u9fff]"
)

CHANGE = r"搬|入职|加入|开始|起|换|跳槽|调|转|结婚|领证|升|买|成了|当上|定居|自从|考上|去了"


MARRIED = "已婚"
MARITAL_STATUS = "婚姻状况：{value}"
LABELLED = "{attribute}：{value}"
OWNED = "{owner}的{thing}"
LIKES = "喜欢：{value}"
DISLIKES = "不喜欢：{value}"
DENIED = "{value}（否）"

PROJECT = r"(?:项目(?!经理|组长|主管)|仓库|代码库|工程(?!师)|服务(?!器|员)|应用)"
IN_PROJECT = "在{project}项目里，{words}"
WITHIN = r"(?:在|对于|针对|关于|给|对)"
INSIDE = r"(?:里面?|中|上|下|内)"
NO_PROJECT = "这那哪每各所本该此新旧我你他她的个些前后其任"
"""Characters that show that the words before 项目 are no name."""

IN_ORDER = "：", "先", "，然后"

UNTIL = r"到|为止|[之以]前|回"
NEVER_BEFORE = r"[以之此从]前[^，,；]{0,4}?(?:[没沒]|从[不未])[^，,；我你他她]{1,20}"
FOR_GOOD = (
    r"了|不再|再[也没沒]|已[经經]|早就|[从從]|根本|压根|[现現]在|目前|如今|起|[开開]始|[以今][后後]"
)
SCENE = r"[在跟和][^我说說]{1,8}|.{1,8}(?:[时時]候?|期[间間]|的[话話])|.{1,4}完.{1,2}"
LIMIT_BEFORE = (
    rf"(?:{SCENE})[是都就也]?[不没沒]|[不没沒](?:怎[么麼]|[经經]?常|太|是?[总總每天]|光|只)"
)
LIMIT_AFTER = r".?得"
UNPAID_ROLE = (
    r"(?:老|忠实)?(?:客[户戶]|[顾顧常乘游房]客|病[人号號]|患者|[会學学會][员員]|股[东東]|[业業]主|"
    r"[租用储][户戶]|家[长長]|粉[丝絲]|校友)"
)
UNPAID_AFTER = rf"(?:[的当當做]\w{{0,3}}?)?{UNPAID_ROLE}(?![^\W了呢啊呀嘛吧])"
POINTS_BACK = r"[这這那刚剛]|上一|上面|前面"
LONG_AGO = r"昨天|前天|那天|上[次回周]|前几天|[之以]前"
OPENS_WITH_PERSON = r"[他她]"
WHOLE_TALK = r"(?:[这這本整][一]?[次轮輪段个個场]|今天)的?(?:对话|對話|聊天|会话)"
ALL_OF_THEM = r"都|全|所有"
A_PLAN = r"提醒|计划|安排"
A_MEMORY = (
    r"规则|規則|规矩|自动化|联动|设[置定]|要求|信息|内容|记录|事[情儿]?|有关|相关|关于|"
    r"刚[才刚]|之前|说过?的|[这那][一]?[个件条句段些]"
)
IDLE = r"[的了我那这這個个吧啊呢把]"
"""Characters that point at nothing."""
DIED = r"死|去世|[过過离離]世|走了|没了|沒了|不在了|安[乐樂]|没[熬挺撑]过"
PARTED = r"分手|分了|[离離]婚|[离離]了|掰了|散了|吹了|搬走|搬出"
HANDED_OVER = r"[卖賣丢]|送人|送走"
GIVEN_UP = r"[戒退辞扔]|出掉|[报報][废廢]|不再|再也|停[了掉]|不.{1,8}了|[没沒]有"
NEW_VALUE = (
    r"(?:调整|上调|下调|提高|降低|更新|变更|[改调涨降提变])[为成到至]了?|更正(?:一下)?|"
    r"现在|已经|以后|今后|即日起"
)
ONESELF = r"我(?![们們司])"
