# Scopes, and projects that are named in words alone.

a_claim_supersedes_only_in_its_own_scope:
  - {say: "My email is ana@example.org."}
  - {say: "My email is ana@work.example.", scope: {agent: work}}
  - {say: "Always use tabs for indentation.", scope: {project: atlas}}
  - {say: "Always use spaces for indentation.", scope: {project: borealis}}
  - {say: "I am allergic to latex."}
  - {say: "I am no longer allergic to latex.", scope: {agent: work}}
  - {memories: {status: superseded}, count: 0}
  - {say: "My email is ana@new.example.", scope: {agent: work}}
  - {say: "From now on use spaces for indentation instead.", scope: {project: atlas}}
  - {memories: {status: superseded}, count: 2, item: [{text: work.example}, {text: tabs}]}
  - {correct: {text: new.example}, value: "ana@right.example", item: {scope: work}}

no_name_is_borrowed_from_another_scope:
  - {say: "My sister is called Imke.", session: s1, scope: {agent: family}}
  - {say: "She lives in Tartu.", session: s1, scope: {agent: work}, no_item: {text: Imke}}
  - {say: "She works at Acme.", session: s1, scope: {agent: family}, item: {subject: Imke}}

a_habit_is_counted_in_one_scope:
  - {say: null, time: "2025-06-02T09:00", scope: {home: flat}, action: {intent: set_temperature, params: {celsius: 16}}}
  - {say: null, time: "2025-06-03T09:00", scope: {home: flat}, action: {intent: set_temperature, params: {celsius: 16}}}
  - {say: null, time: "2025-06-04T09:00", scope: {home: cabin}, action: {intent: set_temperature, params: {celsius: 16}}, never: policy}
  - {say: null, time: "2025-06-05T09:00", scope: {home: flat}, action: {intent: set_temperature, params: {celsius: 16}}, accepts: policy}

two_project_preferences:
  - {say: "Always use four spaces for indentation."}
  - {say: "For atlas, always use tabs for indentation."}
  - {say: "For borealis, always use two spaces for indentation."}
  - {recall: "How should I indent code in atlas?", has: tabs}
  - {recall: "How should I indent code in borealis?", has: two spaces}
  - {memories: {status: superseded}, count: 0}
  - {say: "In the atlas repo, always use spaces for indentation."}
  - {memories: {status: superseded}, count: 1, item: {text: tabs}}

two_topics_of_one_project:
  - {say: "Our CI provider for atlas is Jenkins."}
  - {say: "Our database for atlas is Postgres."}
  - {say: "For atlas, always use tabs for indentation."}
  - {say: "For atlas, always use pnpm."}
  - {memories: {status: superseded}, count: 0}

a_memory_ends_when_its_event_expires:
  - {say: "I am allergic to latex.", expires: "2025-07-01"}
  - {say: "I had ramen with Tom at the harbour.", expires: "2025-07-01"}
  - {recall: "latex allergy, ramen with Tom", has: [latex, ramen]}
  - {recall: "latex allergy, ramen with Tom", now: "2025-07-02", lacks: [latex, ramen]}

two_projects_in_chinese:
  - {say: "在 atlas 项目里，以后都用制表符缩进。"}
  - {say: "在 borealis 项目里，以后都用空格缩进。"}
  - {memories: {status: superseded}, count: 0}

narrower_scope_wins_whichever_came_first:
  - {say: "Always write commit messages in French.", scope: {project: cirrus}}
  - {say: "Always write commit messages in English."}
  - {say: "Always write commit messages in German.", scope: {project: borealis}}
  - {recall: "Write a commit message", scope: {project: borealis}, has: German, lacks: [English, French]}
  - {recall: "Write a commit message", scope: {project: cirrus}, has: French, lacks: [English, German]}
  - {recall: "Write a commit message", scope: {project: atlas}, has: English, lacks: [German, French]}

a_narrower_manner_wins_in_chinese:
  - {say: "回答尽量简短。"}
  - {say: "回答要尽量详细。", scope: {agent: 导师}}
  - {recall: "解释一下递归", scope: {agent: 导师}, has: 详细, lacks: 简短}
  - {recall: "解释一下递归", scope: {agent: 助理}, has: 简短, lacks: 详细}

a_narrower_choice_wins:
  - {say: "Always give prices in euros."}
  - {say: "Always give prices in dollars.", scope: {client: acme}}
  - {recall: "Draft a quote", scope: {client: acme}, has: dollars, lacks: euros}
  - {recall: "Draft a quote", scope: {client: brill}, has: euros, lacks: dollars}
