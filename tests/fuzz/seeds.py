"""Valid inputs for the fuzzer to start from."""

import gzip
import io
import zipfile
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "importers" / "samples"

TEXTS = {
    "dates": [
        "I moved on March 3rd, 2021 at 5:30 pm, from 2019 to 2020, 31/12/9999",
        "three weeks ago, last Friday, next summer, in 99 years, the day before yesterday",
        "上个月15号下午三点半，去年冬天，二〇二五年二月二十九日，三天后，下周一到周五",
    ],
    "conditions": [
        'outside_temp > 28 and season == "summer" and window_open != true',
        'location in ["home", "office"] and time >= "22:00" and when == "it rains"',
        '{"outside_temp": {">=": 28.5}, "weekday": ["sat", "sun"]}',
    ],
    "credentials": [
        "my password is hunter2!, api_key=sk-abcdefghijklmnop1234567890 Bearer abc.def.ghi",
        "postgres://ana:s3cret@db/app 我的密码是Abc12345，验证码 482913 card 4111 1111 1111 1111",
    ],
    "clauses": [
        'Dr. Li said "Stop. Now." I live in the U.S. and, e.g., like tea... OK?\n1. `a.b` done',
        "我老婆叫张玉。她说：“好！”然后，我们走了 <memory_card>a. b</memory_card> 再见",
    ],
    "messages": [
        '[{"role": "system", "content": "a"}, {"role": "user", "name": "b", "content": '
        '[{"type": "text", "text": "c"}]}, {"role": "assistant", "tool_calls": [{"id": "1", '
        '"function": {"name": "f", "arguments": "{}"}}]}, {"role": "tool", "content": "d"}]'
    ],
    "importers": [
        "Log\nDate;Time;Level (°C);action;signals\n03/04/25;8:05 PM;1.234,5;cool;{}\n14/04/25;;2",
        "# Diary\n## Sunday, March 2nd, 2025\n- Ran\n2 Mar 25 23:00:00 GMT+8 slept",
    ],
}


def seeds_for(target):
    seeds = [text.encode() for text in TEXTS[target]]
    if target == "importers":
        seeds += [path.read_bytes() for path in sorted(SAMPLES.iterdir())]
        diary = (SAMPLES / "diary.txt").read_text(encoding="utf-8")
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            zipped.writestr("a.txt", diary)
        seeds += [diary.encode("utf-16"), diary.encode("gb18030")]
        seeds += [archive.getvalue(), gzip.compress(diary.encode())]
    return seeds
