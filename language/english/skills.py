"""How English words a procedure, and the tools that it commonly names."""

from .words import NUMERAL

TOOLS = {
    "version control": "git, svn, subversion, mercurial, hg, perforce, p4, fossil, cvs, jj",
    "deployment": "helm, kustomize, kubectl, argocd, argo cd, nomad, ansible, terraform, pulumi"
    ", cloudformation, capistrano",
    "containers": "docker, podman, buildah, nerdctl",
    "search": "grep, ripgrep, rg, ack",
    "packages": "pip, poetry, uv, conda, npm, yarn, pnpm, cargo, maven, mvn, gradle, apt, yum, dnf"
    ", homebrew, cmake, bazel",
    "databases": "postgres, postgresql, psql, pg_dump, mysql, mysqldump, mariadb, sqlite, mongodb"
    ", mongodump, redis",
    "tests": "pytest, unittest, jest, vitest, mocha, junit, rspec",
    "pipelines": "jenkins, github actions, gitlab ci, circleci",
    "copying": "rsync, scp, rclone, restic, borg",
    "web servers": "nginx, apache, caddy",
    "spreadsheets": "excel, google sheets, libreoffice, wps",
    "images": "photoshop, gimp, lightroom, figma, imagemagick",
    "editors": "vim, neovim, emacs, vs code, vscode",
    "trackers": "jira, trello, asana, youtrack, redmine",
    "services": "systemd, systemctl, supervisord, supervisorctl, launchd, pm2, openrc",
    "clouds": "aws, gcp, gcloud, azure, heroku, vercel, netlify",
    "video": "ffmpeg, handbrake, davinci resolve, final cut, imovie",
    "documents": "pandoc, latex, google docs, confluence, sharepoint",
    "forges": "github, gitlab, bitbucket, gitea, gerrit",
    "schedulers": "cron, crontab, airflow, dagster",
    "accounts": "quickbooks, xero, sap, netsuite",
}
"""Tools that do the same job, so that a skill with one carries over to another."""
STACKS = (
    "pip, poetry, uv, conda, pipenv, pdm",
    "npm, yarn, pnpm, bun",
    "maven, mvn, gradle, bazel",
    "apt, yum, dnf, homebrew",
    "cargo",
    "pytest, unittest",
    "jest, vitest, mocha",
)
"""Of those, only these replace each other: a move to pnpm says nothing of pip."""
ALIASES = (
    "maven, mvn",
    "gradle, gradlew",
    "postgres, postgresql, psql, pg_dump",
    "mysql, mysqldump",
    "mongodb, mongodump",
    "subversion, svn",
    "mercurial, hg",
    "perforce, p4",
    "ripgrep, rg",
    "homebrew, brew",
    "systemd, systemctl",
    "cron, crontab",
    "gcp, gcloud",
)
"""A product and its commands."""

GOALS = [
    r"^(?:here['’]s |here is |this is )?(?:in order to|how (?:to|i|we|you)|to|if you (?:want|need)"
    r" to|when(?:ever)? you(?: need to| want to)?|when(?= \w+ing)|for(?= \w+ing)|(?:the |my |our )?"
    r"(?:\w+ ){0,2}(?:way|steps|procedure|process|recipe|checklist|routine|trick) (?:to|for|i|we))"
    r" (?P<goal>[^,:;\n]{2,120}?)"
    r"(?:[,:;\n]|\.\s| (?:is|are)\b| (?=(?:you|we|i|first|just|run|use)\b))",
    r"^(?P<goal>[^,:;.\n`]{2,80}?)(?: (?:steps|procedure|checklist|process|workflow))?:\s",
    rf"\b(?:to|for) (?P<goal>(?!the |an? |{NUMERAL})[a-z]{{3,20}} [^,:;.\n`]{{2,60}}?)"
    r"(?:[,:;.\n]|$| (?:use|run|with|from now|because|instead|rather|since))",
]
"""Where the task is named. All but the last stand before the steps."""
WITH = r"\b(?:with|using|use|via|under)\s(?:the )?"
USING = r"\b(?:using|use|uses|via|switched to|moved to)\s"
"""A bare word after these is a tool, even in lower case."""
AT = r"\b(?:in|on|for)\s"
SEQUENCE = (
    r"\b(?:first(?:ly)?|second(?:ly)?(?=,)|third(?:ly)?(?=,)|(?:and )?then|next(?=,)|after that"
    r"|afterwards|(?:and )?finally|lastly|step \d{1,2}|once (?:that['’]s|that is|it['’]s) done)\b"
)
CONTINUES = rf"{SEQUENCE}|(?:next|after|once|when done|now|otherwise|if (?:it|that)|make sure)\b"
"""How a sentence that carries a procedure on may begin."""
HOW_TO = r"\b(?:how (?:to|we|i)|steps|procedure|runbook|run)\b"
STEP = r"step \d{1,2}[.:)]"
LESSON_LABEL = r"(?:lessons?(?: learn(?:ed|t))?|note|tip|gotcha|warning|caution|pitfall)\s?[:-]"
LESSON = (
    r"\b(?:learn(?:ed|t)|unless|otherwise|or else|beware|careful|watch out|turns out|fails?|breaks"
    r"|times out|hangs|crashes|never|don['’]t|avoid|or (?:it|you)|doesn['’]t|won['’]t)\b"
)
REVISION = (
    r"\b(?:instead|rather than|no longer|any ?more|beats"
    r"|(?:better|faster|easier|quicker|simpler|safer|new) (?:way|method|approach|than)"
    r"|(?:best|right|proper|correct) way|(?:much|far|way|lot) (?:[a-z]{3,12}er|more|less)|no need"
    r"|(?:update|correction|change of plan)(?=:)|(?:scrap|scratch|forget|ignore) (?:that|what)"
    r"|(?:switch(?:ed)?|moved|migrated|upgraded) (?:to|from)"
    r"|replace[sd]?|from now on|going forward|stop(?:ped)? using|these days|nowadays|(?:i|we) now"
    r"|now (?:i|we)|ditch(?:ed)?|deprecated|obsolete|outdated|the old way)\b"
)
REPLACED = (
    r"\b(?:instead of|rather than|than|not|replace[sd]?|beats|forget|ditch(?:ed)?"
    r"|stop(?:ped)? using|no need for|no longer use|don['’]t use"
    r"|(?:switch(?:ed)?|mov(?:ed|ing)|migrat(?:ed|ing)|changed|went)(?: \w+){0,3}"
    r" (?:from|off(?: of)?)|dropped|retired|abandoned|gave up(?: on)?|no more|do not use|done with)"
    r" (?:using |running )?`?$"
)
"""Before the name of the tool that is given up."""
ADOPTED = (
    r"\b(?:(?:switch(?:ed)?|moved|migrated|changed)(?: \w+){0,3} to|now us(?:e|ing)|adopted"
    r"|replaced \w+ with|in favou?r of|(?:it['’]s|we['’]re|we are)(?: all| now)?(?: on)?"
    r"|standardi[sz]ed on|from now on,? (?:we )?use) `?$"
)
"""Before the name of the one that takes over."""
FAULTED = (
    r"`? (?:is|was|has been) (?:too \w+|out\b|deprecated|obsolete|outdated|gone|replaced|retired"
    r"|no longer)"
)
"""After it."""
CONNECTOR = r"\s(?:with|using|via|through|by (?:running|typing|calling))\s|\s?\("
"""Before a command that only shows how a step is done."""
RUN = r"\b(?:run|execute|type|call|do|use)\s(?:an? )?"

TRANSFERRED = "Learned with {tool}, whose commands are left out: {text}"
EQUIVALENT = "the equivalent command"

SUCCESSES = "success, succeeded, successful, ok, okay, done, passed, pass, completed, true, worked"
FAILURES = """failure, failed, fail, error, errored, timeout, timed out, aborted, cancelled,
    canceled, denied, false, crashed, unsuccessful, not ok"""

ERROR = r"err(?:or|!)|exception|fatal|fail|denied|refused|not found|no such|cannot|unable|timed out"
"""In the line of a failure's output that says what went wrong."""
EXIT_CODE = r"\b(?:exit(?:ed with)?|return)[ _]?(?:code|status)\W{1,4}(\d{1,3})\b"
REPORTS_FAILURE = (
    r"^\W{0,3}(?:(?:\w+:? ){0,2}(?:[\w.]*(?:error|exception)(?:\[\w+\])?(?::| TS| code)|err!"
    r"|fatal:)|traceback \(|(?:error|failed|failure)\b(?!\")|an error occurred|npm error|e: "
    r"|make: \*{3})"
    r"|\"errors?\": ?(?:true|\"\w|\{\s*\"|\[\s*[^\s\]])|\"(?:ok|success)\": ?false"
    r"|\"(?:status\": ?\"error|is_?error\": ?true)|\b[1-9]\d* (?:failed|failing)\b|build failed"
    r"|command not found|no such file|permission denied|connection refused|timed out"
    r"|\bhttp(?:/\S+)? [45]\d\d\b|^[45]\d\d [a-z]"
)
NOT_FOUND = r"not found|no such|does not exist|不存在|未找到"
ANY_COMMAND = r"(?:(?:run|exec|execute)_?)?(?:shell|bash|terminal)?_?(?:command|cmd)?"
"""Intents that name no task."""
ONLY_LOOKS = (
    r"(?:ls|cat|cd|pwd|head|tail|grep|rg|find|which|read|view|get|list|search|glob"
    r"|git (?:status|diff|log|show))\b"
)
"""Commands and functions that are no part of a fix."""
DEVELOPMENT = (
    r"\b(?:make|bash|shell|terminal|python|node|go|tests?|build|lint|compile|deploy|commit|migrate"
    r"|migrations?|files?|edit|branch|dependencies|code|packages?|types|services?|install|cache"
    r"|database|db|release|repo|server|container)\b|测试|构建|编译|部署|安装|代码|依赖"
)
LESSON_TEXT = "{attempt} failed{error}. What worked: {fix}"
THEN, RETRIED = ", then ", "trying again"
