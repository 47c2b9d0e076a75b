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
