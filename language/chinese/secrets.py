"""How Chinese introduces a credential. The patterns are regular expressions."""

PASSWORD = r"密[码碼](?![锁学箱本器])|口令"
PHRASE = r"助记词"
_KEY = r"密钥|秘钥|私钥|金鑰|令牌|凭证"
KEY = rf"{_KEY}|(?<![a-z])key(?=[是为：])"
CODE = r"验证码|驗證碼|校验码|动态码|安全码|授权码|解锁码|恢复码|门禁码|开门码|提取码"
ANSWER = r"密保(?:问题)?的?答案"
LOGIN = r"账号|帐号|登录"
LEADS_TO = r"[是为成从：，] ?"
CHANGE = r"^从"
ELSEWHERE = r"[。！？；]|账号|帐号|用户名|型号|主机|名[字称]"
SPOKEN_DIGITS = r"[零〇一幺二三四五六七八九]{4,20}"

LINK = r"[是为為：]|[改换设变]成了?|[改换]到|设置成|就用"
BREAK = r"[。！？；]|，(?!\s?(?:新的|现在|就)?(?:是|[改换设]成|[改设]为))"
NAMED_AFTER = r"\s?就?是[^\s，。！？；]{0,10}$"
MEASURES = "年月日号位个天次分秒点"
"""After digits, these show a date or a count."""

PAYMENT_CARD = r"卡号|银行卡|信用卡|储蓄卡|借记卡"
OTHER_NUMBER = r"会员|订单|单号|快递|身份证|手机|电话|序列号|编号|借书|公交|工号|学号"

FIELD = f"{PASSWORD}|{PHRASE}|{_KEY}|{CODE}"

ASKS = r"是?什么|是?多少|是?啥|输入|提供|告诉|[发给报说][我一下给]|确认|填写|需要[你您]|请问"
ASKS_ABOUT = r"为什么|什么[是时]|怎么|哪里|多少位|(?:不要|别|请勿|切勿).{0,12}(?:告诉|提供|发|输入)"
AFTER_NAME = r"[是发给告报说多啥呢吗吧以来和]|什么"
LEAD_IN = r"好的|好|嗯|哦|应该是|好像是|就是|还是|是|试试"
SIGN_OFF = r"谢谢|吧|啊|呀"
NO_ANSWER = (
    r"[不没忘了吗呢我你您等好稍谢啥什么怎的这那别在对行嗯哦]"
    r"|取消|继续|收到|可以|知道|明白|跳过|马上"
)
"""A reply with any of these is a sentence, and not a password in Chinese."""
