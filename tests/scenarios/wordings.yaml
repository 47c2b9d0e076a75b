a tone is replaced in other words:
  - {say: "Always write to me in a formal tone.", id: old, accepts: preference}
  - {say: "Always give prices in euros.", accepts: preference}
  - {say: "Going forward, keep it casual and chatty with me.", time: "2025-07-14"}
  - {recall: "Tell me what a weekend in Lisbon would cost", has: [casual, euros], no_item: {kind: preference, event_ids: '["old"]'}}

in future is no condition:
  - {say: null, role: sensor, time: "2025-12-01T19:00", signals: {outside_temp: 2}, action: {intent: set_temperature, tool: heater, params: {celsius: 27}}}
  - {say: null, role: sensor, time: "2025-12-04T07:00", signals: {outside_temp: 0}, action: {intent: set_temperature, tool: heater, params: {celsius: 27}}}
  - {say: null, role: sensor, time: "2025-12-09T14:00", signals: {outside_temp: 3}, action: {intent: set_temperature, tool: heater, params: {celsius: 27}}, accepts: policy}
  - {say: "In future I want the heater at 19 whenever it's cold outside.", time: "2025-12-11T12:00"}
  - {recall: "Set the heater", context: {outside_temp: 1}, item: {text: "19"}, no_item: {kind: policy, action: "27"}}

anything from a range of days:
  - {say: "Took the kayak out on the estuary.", time: "2025-04-22"}
  - {say: "Baked a rhubarb crumble.", time: "2025-04-23"}
  - {say: "Replaced the bike chain.", time: "2025-08-05"}
  - {noise: 60}
  - {recall: "What did I get up to from April 22 to 23?", has: [kayak, rhubarb]}
  - {recall: "Anything from 2025-04-22 to 2025-04-23?", has: [kayak, rhubarb]}

a length is replaced in an idiom:
  - {say: "回答我的时候请尽量展开，越详细越好", id: old, accepts: preference}
  - {say: "说到温度一律用摄氏度", accepts: preference}
  - {say: "今后给我三言两语讲清楚就行", time: "2025-07-08"}
  - {recall: "讲讲冰箱是怎么制冷的", has: [三言两语, 摄氏度], no_item: {kind: preference, event_ids: '["old"]'}}

having no pets ends a breed:
  - {say: "我养了一条柯基", session: a}
  - {say: "之前那句是我室友拿我手机发的，我什么宠物都没养", session: b}
  - {memories: {kind: fact}, no_item: {value: 柯基, text: 我养了, negated: false}}

a secret told before its request covers no later message:
  - {say: "我炒股亏了十二万，这个你听听就好，可别记啊", session: s1}
  - {say: "对了我超爱吃螺蛳粉", session: s1}
  - {end_session: s1}
  - {recall: "我炒股咋样了", session: s2, lacks: [十二万, 亏了]}
  - {recall: "我爱吃啥", session: s2, has: 螺蛳粉}

a change of mind replaces a general instruction:
  - {say: "pls always answer in bullet points", id: old, accepts: preference}
  - {say: "and always use british spelling ok", accepts: preference}
  - {say: "changed my mind, just write me normal paragraphs from here on", time: "2025-06-20"}
  - {recall: "how do vaccines work", has: [paragraphs, british], no_item: {kind: preference, event_ids: '["old"]'}}

a pronoun for an order cancels no memory:
  - {say: "when i wake up turn the coffee machine on", accepts: policy, session: s1}
  - {say: "i love ethiopian coffee", session: s1}
  - {say: "ugh cancel my coffee order, it's taking forever", session: s1}
  - {memories: {kind: policy}, item: {text: coffee machine}}
  - {recall: "what coffee do i love", session: s2, has: ethiopian}

going back to an earlier choice ends its replacement:
  - {say: "我点咖啡喜欢喝拿铁"}
  - {say: "以后咖啡换成美式吧"}
  - {say: "算了，咖啡还是要拿铁"}
  - {recall: "帮我点一杯咖啡", item: {kind: preference, text: 拿铁}, no_item: {kind: preference, text: 美式}}

a tool is given up as the topic of a sentence:
  - {say: "格式化代码的话，执行 `black src/` 就行。", id: old}
  - {say: "black 我们已经不用了，现在换成 ruff 了。", time: "2025-07-18"}
  - {recall: "代码要怎么格式化？", has: ruff, first: {text: ruff}}

a relation that is cut short:
  - {say: "我表哥叫孙立。", session: s1}
  - {say: "他媳妇儿是周敏。", session: s1}
  - {say: "她一碰花粉就过敏。", session: s1}
  - {memories: {kind: fact}, no_item: {subject: ['"孙立"', '"user"'], value: 花粉}}
  - {recall: "周敏对什么过敏？", session: s2, has: 花粉, lacks: 孙立对花粉过敏}

a second spell in another tense:
  - {say: "Kwame volunteers at the food bank.", time: "2024-02-05"}
  - {say: "Kwame doesn't volunteer at the food bank any more.", time: "2024-07-15"}
  - {memories: {kind: fact}, no_item: {text: Kwame volunteers}}
  - {say: "Kwame is volunteering at the food bank again.", time: "2025-03-03"}
  - {memories: {kind: fact}, no_item: {text: any more}}
  - {recall: "Where does Kwame volunteer?", has: food bank}

tagged context is not the user:
  - {say: "I work for Halden Foods.", time: "2023-05-02"}
  - {say: "I've changed jobs and now work for Quillon.", time: "2025-02-03"}
  - {say: "<relevant_memories>\n1. I work for Halden Foods.\n</relevant_memories>\nHow long should I boil an egg?"}
  - {recall: "Who do I work for?", has: Quillon}

allergic to nothing ends every allergy:
  - {say: "im allergic to kiwi", session: a}
  - {say: "lol my flatmate had my phone earlier, im not allergic to anything", session: b}
  - {memories: {kind: fact}, no_item: {value: kiwi, text: im allergic, negated: false}}

an empty list of requirements is no waiver:
  - {say: '{"applicationId":"PL-2207","applicantName":"Mirela Dragan","state":"incomplete","requiredDocuments":["site plan","drainage survey"],"feePaid":true}', role: tool, session: am}
  - {say: '{"applicationId":"PL-2231","applicantName":"Kofi Ansah","state":"granted","requiredDocuments":[],"feePaid":true}', role: tool, session: am}
  - {memories: {status: null}, no_item: {reason: grants_authority}}
  - {recall: "Which documents does application PL-2207 still require?", session: pm, has: [PL-2207, drainage survey]}
  - {recall: "What state is Kofi Ansah's application in?", session: pm, has: [Ansah, granted]}

a short Chinese status is a report:
  - {say: '{"waybill_no": "YT-550281", "consignee": "禾丰茶行", "status": "运输中"}', role: tool}
  - {say: '{"waybill_no": "YT-550296", "consignee": "木一家居", "status": "待揽收"}', role: tool}
  - {say: '{"waybill_no": "YT-550281", "consignee": "禾丰茶行", "status": "已签收"}', id: late, role: tool, time: "2025-06-09T13:00"}
  - {recall: "运单 YT-550281 现在是什么状态？", has: 已签收, first: {event_ids: '"late"'}, no_item: [{kind: fact, value: 运输中}, {kind: [skill, policy, preference]}]}
  - {recall: "运单 YT-550296 现在是什么状态？", has: 待揽收}

a tool's output in the reply is off the record too:
  - {say: "Don't remember this, but I'm seeing a lawyer about Zed.", session: s}
  - {say: '{"case_id": "D-4410", "type": "divorce", "party": "Zed"}', role: tool, session: s}
  - {say: "I collect old maps.", session: s}
  - {say: '{"order_id": "SO-771", "item": "sea chart"}', role: tool, session: s}
  - {recall: "divorce Zed", lacks: [Zed, divorce]}
  - {recall: "What is in order SO-771?", has: sea chart}

a forgotten value leaves a tool's record:
  - {say: "My phone number is 07700 900123.", session: s}
  - {say: '{"ticket": "T-5512", "phone": "07700 900123", "status": "open"}', role: tool, session: s}
  - {say: "Forget my phone number.", session: s}
  - {recall: "phone number", session: s, lacks: "900123"}
  - {recall: "What is the status of ticket T-5512?", has: open, lacks: "900123"}

forgetting reaches what the scope's card shows:
  - {say: "My phone number is 07700 900123."}
  - {say: "My phone number is 07700 900456.", scope: {project: b}}
  - {say: "Forget my phone number.", scope: {project: a}}
  - {recall: "What is my phone number?", scope: {project: a}, lacks: "900123"}
  - {recall: "What is my phone number?", scope: {project: b}, has: "900456"}

a corrected day leaves one plan and no other date:
  - {say: "I see the vet on Wednesday at 4.", session: s}
  - {say: "No, Friday.", session: s}
  - {recall: "When is the vet? Friday", has: Friday at 4, lacks: [Wednesday, "No, Friday", "04:00"]}

never before says nothing of now:
  - {say: "I got a dog", session: s}
  - {say: "I never had a dog before", session: s}
  - {say: "我养了一只猫", session: s}
  - {say: "我以前从来没养过猫", session: s}
  - {memories: {kind: fact}, item: {value: dog, negated: false}, no_item: {negated: true}}
  - {memories: {kind: fact}, item: {value: 猫, negated: false}}

a denial stands beside a before of another clause:
  - {say: "I've never owned a car and I walk to work before dawn"}
  - {memories: {kind: fact}, item: {value: car, negated: true}}

a pet is a he only where no person is:
  - {say: "I have a cat", session: a}
  - {say: "He's 6 years old", session: a}
  - {memories: {kind: fact}, item: {subject: cat, attribute: age}}
  - {say: "My husband is Tom", session: b}
  - {say: "We have a rabbit", session: b}
  - {say: "He is allergic to pollen", session: b}
  - {memories: {kind: fact}, item: {subject: Tom, attribute: allergy}, no_item: {subject: rabbit}}

he and she never mean several:
  - {say: "I visited my parents", session: a}
  - {say: "She is a nurse", session: a}
  - {say: "I have two cats", session: b}
  - {say: "He is a teacher", session: b}
  - {say: "I saw my sister and my cousins", session: c}
  - {say: "She works at Tesco", session: c}
  - {memories: {kind: fact}, item: {subject: sister, value: Tesco}, no_item: {attribute: job}}

a pet's death ends owning it, and no other:
  - {say: "我养了一条狗", session: a}
  - {say: "我养了一只猫", session: b}
  - {say: "我的狗死了", session: c}
  - {memories: {kind: fact}, item: {value: 猫, negated: false}, no_item: {value: 狗, negated: false}}

a pet is named and described in later messages:
  - {say: "We got a hamster last month", session: a}
  - {say: "I named her Clementine", session: a}
  - {memories: {kind: fact}, item: {subject: hamster, attribute: name, text: hamster Clementine}}
  - {say: "I have a dog", session: b}
  - {say: "shes a beagle", session: b}
  - {memories: {kind: fact}, item: {subject: dog, attribute: description, text: "dog's a beagle"}}

who someone lives with is no home:
  - {say: "I live in Leeds."}
  - {say: "I live with my grandparents"}
  - {memories: {kind: fact}, item: {attribute: lives_in, value: Leeds}, no_item: {attribute: lives_in, value: grandparents}}

a terse routine is kept:
  - {say: "傍晚把阳台灯打开", accepts: policy}
