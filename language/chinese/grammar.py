"""Chinese function words that the extractor goes by. `english.grammar` explains each."""

JOINER = r"而且|但是|所以|因为|并且"
ADDITIVE = r"另外|还有|而且|顺便|对了|此外|并且|再就是"
CAUSAL = r"所以|因为|因此|既然|如果|只要|的话|那就"
LIST_JOINER = r"和|跟|与|及|以及|还有|或者?|也|对"

SPEAKER = r"我|本人|咱|俺"
SPEAKER_NAMES = r"我们?|本人|咱们?|俺|用户"
LISTENER = r"[你您](?!好)"
OWN = r"(?:我们?|咱们?|俺)家?的?(?:[那这一][个位只条台辆])?[大小老亲]?"
POSSESSIVE = r"家?的?"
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
