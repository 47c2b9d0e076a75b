"""How Chinese words a rule that makes a choice. `english.choices` explains each."""

HERE = r"在?(?:这个|本)(?:项目|仓库)[里中]?|在?这里|统一|默认|所有|必须|一定"
CHOOSES = r"[用以成为按到]|按 照|遵 循|叫|称 呼"
REPLIES = r"回答|回复|答案|解释|说话|语气|尽量|尽可能|保持|一点|一些|[要得点些用]"
