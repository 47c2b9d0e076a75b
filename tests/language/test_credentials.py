import pytest
from hypothesis import given
from hypothesis import strategies as st

from memweir.language.secrets.credentials import MASK, mask, mask_event
from memweir.language.secrets.names import alias, is_credential
from memweir.language.secrets.replies import asked_for
from memweir.schemas.event import MAX_PROPOSAL_CHARS, Event

# The secret stands between « and ». Keys are built here so that no scanner takes them for real.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2"
SECRETS = f"""
My database runs on the host Marten. Its password is «Tq7-walnut-5512».
my password is «sunshine»
The password for the router in the hall is «hunter2», write it down.
I changed my password to «Blue$ky99» yesterday.
I reset the password, it's now «maple77tree»
The wifi password's "«open sesame now»".
My Steam password is «dragonfly».
The key for the maps API is «{BODY}»
Password: «swordfish»
log in with user ana and password «k9!fLq2x»
«Zx81spectrum» is my password.
My passphrase is «correct horse battery staple».
My PIN is «4417».
The pin for my bank card is «0932» and my locker is 12.
Your verification code is «482 913».
CVV «123»
My API key is «{BODY}».
use «sk-proj-{BODY}» for the demo
token «ghp_{BODY}{BODY}»
«AKIA{"IOSFODNN7EXAMPLE"}» is in the logs
«eyJ{BODY}.eyJ{BODY}.{BODY}»
postgres://ana:«p@ss:w0rd»@db.example/shop
curl -H "Authorization: Bearer «abc.def»" -u ana:«letmein» example.test
Cookie: «sid=91ab; theme=dark»
DB_PASSWORD=«plain» DB_HOST=marten
export AWS_SECRET_ACCESS_KEY="«wJalr/K7MDENG+bPx»"
{{"user": "ana", "apiKey": "«abcdef»", "max_tokens": 500}}
{{"headers": [["Accept", "text/html"], ["X-Auth-Token", "«t0kenvalue»"]]}}
[{{"name": "Authorization", "value": "«abcdef»"}}, {{"name": "Accept", "value": "text/html"}}]
{{"password": {{"value": "«tulip»"}}, "api_keys": ["«first»", "«second»"]}}
example.test/feed?access_token=«abcdef»&page=2
mysql -u root -p«tiger» shop
My card is «4111 1111 1111 1111», expiring in May.
paid with «5555555555554444»
My bank password, which I keep forgetting, is «Maple#2020».
New pasword -> «Xk29!!pq»
Old password was «abc123x», new one is «xyz789q».
The PIN changed from «1234» to «9876».
Set the db password to «orchid».
ssh in as root, pass is «t0ps3cret»
Log in with admin/«S3cure!x»
The code for the front door is «4821»
The answer to my security question is «Fluffy»
密码从«abc123»改成了«def456»
保险柜的密码是«三五七九二四»
开机密码就是«liming»
门禁码是«4471»
密保答案是«小白»
我的密码是«abc123456»，别告诉别人
家里WiFi密码改成了«Lin8820»
邮箱密码：«qwer1234»。
银行卡密码«668899»
验证码是«482913»，五分钟内有效
数据库的密钥为«{BODY}»
口令是“«芝麻开门»”
我的卡号是«6222021234567890123»
«Xy778899»是我的登录密码
"""
ORDINARY = """
I forgot my password again.
My password is too short.
The password is stored in the vault.
My password is wrong.
The password was changed on 2024-03-05.
The password policy is strict.
The password for host db-01 is in 1Password.
I reset my password and my ticket is INC-4432.
Passwords are required to be 12 characters long.
The password reset link was sent to ana@example.test.
The key is under the mat.
The secret is patience.
The secret to good bread is 24 hours of proofing.
The token limit is 128000.
My login is ana.lopez@example.test
Connect pin 13 to the LED.
Pin the version to 2024.
My membership number is 4111111111111111.
My library card number is 29384756102938.
Call me on +44 7700 900123 or 13812345678.
Order 5555555555554444 has shipped.
It happened at 1717243200000.
The zip code is 90210.
password=$DB_PASSWORD
{"required": ["password", "user_name"], "tokens": ["the", "cat"]}
git@example.test:ana/shop.git and https://example.test:8080/a
The boarding pass is for seat 14C.
The error code is 5021
The password is kept on vault-12, next to db01.example.test
The password expires soon, the build is v2.4.1
Login fails on linux/amd64 only
密码锁是X200型号
我又忘记密码了
密码是我的生日
密码是2023年改的
密码至少要8位
我的会员卡号是6222021234567890
我的手机号是13812345678
"""


@pytest.mark.parametrize("marked", SECRETS.strip().splitlines())
def test_only_the_secret_is_masked(marked):
    pieces = marked.replace("»", "«").split("«")
    masked = MASK.join(pieces[::2])
    assert mask("".join(pieces)) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize("text", ORDINARY.strip().splitlines())
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_private_key_goes_whole():
    block = "-----{} RSA PRIVATE KEY-----"
    text = f"Here:\n{block.format('BEGIN')}\nMIIE{BODY}\n{BODY}==\n{block.format('END')}\nThanks"
    assert mask(text) == f"Here:\n{MASK}\nThanks"


def test_every_part_of_an_event_is_masked():
    event = Event(
        user_id="ana",
        text="The wifi password is marigold.",
        proposals=[
            {"kind": "fact", "text": "Wifi: marigold", "quote": "is marigold", "value": "marigold"},
            {"kind": "fact", "text": "It is 7731", "attribute": "pin", "value": "7731"},
        ],
        action={"intent": "log_in", "params": {"user": "ana", "auth": {"password": "tulip"}}},
        signals={"otp": 482913, "pin": 13},
        metadata={"notes": ["token=abcdef"], "tokens": 512},
    )
    masked = mask_event(event)
    assert not any(s in masked.model_dump_json() for s in ("marigold", "7731", "tulip", "abcdef"))
    assert masked.proposals[0].quote in masked.text
    assert masked.action.params["user"] == "ana"
    assert masked.signals == {"otp": MASK, "pin": 13}
    assert masked.metadata["tokens"] == 512
    assert mask_event(masked) == masked


REPLIES = """
What is the password? | «hunter2»
What's your wifi password? | «sunshine»
Please enter your password. | It's «Tq7-walnut-5512», thanks
Thanks. Could you give me the admin password for the router? I will set it up. | sure, «marigold»
Password: | «correct horse battery staple»
Which password did you use? | I used «Maple#2020» last time
What is your PIN? | «4417»
Please read me the verification code we sent you. | «482 913»
Can I have the CVV? | «123»
I need your API key to continue. | here you go: «9f8e7d6c5b4a39281706»
What is the answer to your security question? | «Fluffy»
Do you remember your password? | yes, «Blue$ky99»
What are your credentials? | ana / «S3cure!x»
请问您的密码是多少？ | «abc123456»
请输入验证码 | 是«482913»，谢谢
把WiFi密码发我一下 | «liming»
口令是什么？ | «芝麻开门»
What is the password? | I don't remember.
What is the password? | No idea
What is the password? | Forgot
What is the password? | One moment please
What is the password? | Why?
What is the password? | Ask Maria in room 12.
What is the password? | It is in 1Password
Do you remember your password? | Vaguely
When did you change your password? | 2024
What is the password policy? | Strict
Never share your password with anyone. | Gotcha
What is your order number? | ORD88421
What is your login? | ana.lopez@example.test
What is the secret to good bread? | Patience
请问您的密码是多少？ | 我忘了
密码为什么不对？ | 大小写
"""


@pytest.mark.parametrize("line", REPLIES.strip().splitlines())
def test_a_reply_is_masked_if_it_gives_what_was_asked_for(line):
    question, marked = line.split(" | ")
    pieces = marked.replace("»", "«").split("«")
    masked = mask_event(Event(user_id="ana", text="".join(pieces)), asked_for(question))
    assert masked.text == MASK.join(pieces[::2])
    assert mask_event(masked, asked_for(question)) == masked


def test_what_describes_or_only_mentions_a_credential_is_kept():
    metadata = {
        "token": {"type": "bearer", "expires_in": 3600},
        "tags": ["password", "billing"],
        "auth": "oauth",
        "headers": [{"name": "Accept", "value": "text/html"}],
    }
    event = Event(user_id="ana", text="Hello.", metadata=metadata)
    assert mask_event(event) is event


@pytest.mark.parametrize(
    "name", ["4111111111111111", "auth0|5f7c8ec7c33c6c004bbafe82", "login-2024", "sk-team-EU-2"]
)
def test_an_ordinary_id_is_kept(name):
    assert (alias(name), is_credential(name)) == (name, False)


def test_an_event_without_secrets_is_not_copied():
    event = Event(user_id="ana", text="I live in Ghent.", metadata={"page": 3})
    assert mask_event(event) is event


def test_masking_never_pushes_a_field_past_its_limit():
    full = "My PIN is 4417. ".ljust(MAX_PROPOSAL_CHARS, "x")
    event = Event(user_id="ana", text="hello", proposals=[{"kind": "fact", "text": full}])
    assert mask_event(event).proposals[0].text.startswith("My PIN is *. x")


PIECES = (SECRETS + ORDINARY).replace("«", " ").replace("»", " ").split()


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12))
def test_masking_twice_changes_nothing(pieces):
    once = mask(" ".join(pieces))
    assert mask(once) == once
