BEGIN TRANSACTION;
CREATE TABLE signoff_absences (
	person TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	stand_in TEXT, 
	actor TEXT NOT NULL, since BIGINT, 
	PRIMARY KEY (person)
);
CREATE TABLE signoff_cards (
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	person TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	stage INTEGER NOT NULL, 
	decides BOOLEAN NOT NULL, 
	reference TEXT, 
	shown TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_channels (
	id TEXT NOT NULL, 
	lease TEXT, 
	lease_until BIGINT, 
	calls TEXT NOT NULL, 
	paused_until BIGINT, 
	worked_at BIGINT, 
	failing_since BIGINT, 
	error TEXT, 
	connection_error TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_credentials (
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	user_id TEXT, 
	agents TEXT NOT NULL, 
	label TEXT, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	used_at BIGINT, 
	revoked_at BIGINT, application BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (hash), 
	FOREIGN KEY(user_id) REFERENCES signoff_users (id)
);
CREATE TABLE signoff_deliveries (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	person TEXT NOT NULL, 
	job TEXT NOT NULL, 
	subject TEXT, 
	event TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	review_id TEXT, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	error TEXT, 
	created_at BIGINT NOT NULL, 
	due_at BIGINT, 
	ended_at BIGINT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
CREATE TABLE signoff_embeddings (
	run_id TEXT NOT NULL, 
	step INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	PRIMARY KEY (run_id, step)
);
CREATE TABLE signoff_events (
	id INTEGER NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	actor TEXT, 
	step INTEGER, 
	review_id TEXT, 
	data TEXT NOT NULL, 
	salt TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200533671,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','3lLPe-1zIZLjBFzT7s_CnA','9f3a01ef5b09c2f0de9a17b484598ce0f879e0538af284d90a6a824f6aca6734');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200588206,NULL,NULL,NULL,'{"goal":"The approval"}','yKobkENWCWpzOWMgvWRuPw','9c64cb3e62ebf9c5441cf357b191b67f448132c0599bf9470dbd0c15374a951d');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200596492,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','0GXMYnMxsKnPLDfuM3PFKw','551226616ad9e27e95548c5daeaab97b61bed832b788463a231301867750d4b3');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200614908,NULL,1,NULL,'{"tool":"refund"}','6DnfYQTM85KmTBgaGj2S3g','6d04349a10d8b7b6f7e00ac329d39974ab89871a5b43bde87923baa41cb1ea5e');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200616143,NULL,2,'b0a79231b87d2af3','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','nkebKMxAd8gMOSn0-MlHlA','ba44857de1b3f62f35edb18373a2a78ca7f53a7714f1f2aa6264668a9261ceb3');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200616143,NULL,NULL,NULL,'{}','5u8TU65cN2uIbffv-oezAQ','4c2818877571f7f55364ada6af41cae22184cb5ec77da28e0d8e46a8a4f01db2');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200625191,NULL,NULL,NULL,'{"goal":"The verification"}','S9nK4x3qiIdCLWrupcX7tw','b9047cf4fc8000e764dbbaf788dfb4136f15624d8563bf10d7a209838adcffa5');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200627618,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','pX5Glfrt-J7itORfQs957A','591cd4330d8f8e324eaf3202e1543961555aa58e93cd59f622534f7bdb8bcab7');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200629795,NULL,1,'c578b211eafe1e18','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','E6CYUEaHj-QNbDREp5sRtw','96e6c5096e7b55d3b5d060e8c844dbbbeb9bcc2dbfadb96eba0ed49eaeca72d5');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200629795,NULL,NULL,NULL,'{}','TkD6LAwUMYVOZdeyOHbmlQ','3be1c48a7b137d15ff79bcc0544472fb7647fb467d0901beeda4f2b169954a2f');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200632411,NULL,NULL,NULL,'{"goal":"The question"}','bMxKSpeyREAr-hcQOlvFYw','4b2667d22e0a9bb21c814aa7e752aa4df8039747bd4d9d849ea6bf376916bb3c');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200633662,NULL,1,'7c084f58396c4c43','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','OhJ419CSYEdLf2C2nX-DVw','2b3663066e61ba05deec9b8f3114033f5e1ef90e54ef1773be2350f58f1860ca');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200633662,NULL,NULL,NULL,'{}','FH54pdvraU6UETEVCsOjiA','a7f7b8865b563c133db97cd671e56802e533476ff7c6049225b2c50d8620884a');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200636870,NULL,NULL,NULL,'{"goal":"The outcome"}','g8Unri7bXOI3LTbMhf1kaA','b322c5b18bec1e7c92eef5a15b3245a98cd9d624e9da1971ea815b74807b298e');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200639016,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','iAoISvhMuPdwFtOzOZJ0FA','b8544045bed7af5b5475d005e15264c20c7aa8c268e6b519d6eaa47cb48bdbbb');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200640792,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','RMmLTL6LoLpXqidcv7OzTQ','9d2fe4c609c0bd2749dd96d696a82705909fc0974688cfbdacc3143e18cb9654');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200640792,NULL,1,'dd799ce5baab0e2c','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','IyOGvtKf3pxS-2svQx7iqw','b81fbbdb8092d0da048cb1ff84755b613b57aab8ada5c44faf02b9685d670c2a');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200640792,NULL,NULL,NULL,'{}','7kkFLDt-3hG3BxbhrlnhwQ','7ed106cedc571d206c19e39ce670ea53051447b0ced065f790842569e78e1725');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200643143,NULL,NULL,NULL,'{"goal":"The sample"}','DzliVTGNrUHNy-72rNS7QA','f22c905f09b29c367ff60051d261b68e8f1a1182ff42fe1e30ee458a7009e4aa');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200644924,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','PAcNq7KBGoNxTzKZlWgucQ','034144ffb800f7399489101cccb2894f14634aa5daf1c217ca410d94dd3db786');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200647609,NULL,1,NULL,'{"tool":"invoice"}','NpOlu4d52H9zthM0wYAlbw','f2e2e97a94e12221bf15ebfa4a8b62757c1bed7f85e76ceb52d92035e837ef83');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200647609,NULL,1,'8d48555bb071fbe6','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','8mEPH3XXE-fer_gVRGV44Q','690131e0d931588d2d99f31cb79584af49341ad1b5bd0369dc6fca11adcb00ec');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200648733,NULL,NULL,NULL,'{}','GLNoS98fbixf6MG6x4qsnw','39180402a753766f0827267196a61dd337489c1485e2745e2deb24dcf991ee1a');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200649950,'ana',2,'b0a79231b87d2af3','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','mS5sU1mq1YNm08JMUFcIZA','93f2c5e1f9ce5bb1b1ee562cc80858316c7c278bfc349e6d096315591eb85a5f');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200649950,NULL,2,'b0a79231b87d2af3','{"reviewers":"finance","stage":2}','4CDDqsmY8O-rmyPUS6izzQ','643aa59f685d22ee2d559db64c3c949f3e499000a2f3c6c9456a3caea8c13a09');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200654819,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','PSKZhwF_ZK3QPA7yxrg5QA','84016ab23088bb47d0fba636b635f961f139991457ccc1272f5450cdfe1c78b9');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200665788,NULL,2,NULL,'{"role":"assistant"}','NZzjHAtcxM3JziwHPR7P3w','0942b4f2c400f5a82a0b8fbd429e32a3134b043cd9f24f794b26ebd474a1bee5');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200665788,NULL,3,'7691b7754342fa11','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','cPJ0bgLc_tZNbi1XIBtezg','dd892c1d528a5c550217224e5008427c87a26fac6562f9185bd550440233d51e');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200665788,NULL,NULL,NULL,'{}','EIstzfRxeSEP9yR7-65HAg','8a3a1a1fb07373d7fb30510eb4ce275fa214db65d412af04232d97d4bee47c1b');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200670551,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','O9heDNEnyj8GjhIn2uDPIA','183c51704bc543b408fbe51f35bd5ec2b26a7f3d9db46261b5ca16cc297012fc');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200672095,'ana',NULL,NULL,'{"via":"python"}','NUSyzY_TFHus6X5yVx7MFw','82fffc350cd3d556553284c67ac67ef3da70151cf5d8e72cfd337b7b148cfef7');
CREATE TABLE signoff_grants (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	conversation TEXT NOT NULL, 
	condition TEXT, 
	uses INTEGER NOT NULL, 
	used INTEGER NOT NULL, 
	calls TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	comment TEXT, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	revoked_by TEXT, role TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
CREATE TABLE signoff_handovers (
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	open BOOLEAN NOT NULL, 
	form TEXT, 
	instance TEXT, 
	created_at BIGINT NOT NULL, 
	check_at BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE "signoff_held_agents" (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_keys (
	id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	step INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_keys" VALUES('cce2ab255837b8274c82df8da3f046516096dadee9ff377ce0e86e39fb5b3800','sample',1);
CREATE TABLE signoff_links (
	id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	person TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	expires_at BIGINT NOT NULL, 
	used_at BIGINT, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_marks (
	id TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_marks" VALUES('policy-files','[{"host": "vm", "path": "./policy.yaml", "policy": "911062216b2474fd70155a6a9a62147d"}]');
INSERT INTO "signoff_marks" VALUES('name-tool/refund','');
INSERT INTO "signoff_marks" VALUES('name-tool/invoice','');
INSERT INTO "signoff_marks" VALUES('name-tool/quote','');
INSERT INTO "signoff_marks" VALUES('name-tool/transfer','');
INSERT INTO "signoff_marks" VALUES('name-agent/support','');
CREATE TABLE signoff_memberships (
	group_name TEXT NOT NULL, 
	user_id TEXT NOT NULL, folded TEXT, 
	PRIMARY KEY (group_name, user_id), 
	FOREIGN KEY(user_id) REFERENCES signoff_users (id)
);
CREATE TABLE signoff_outbox (
	id INTEGER NOT NULL, 
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_outbox" VALUES(1,'approval',1);
INSERT INTO "signoff_outbox" VALUES(2,'approval',4);
INSERT INTO "signoff_outbox" VALUES(3,'approval',5);
INSERT INTO "signoff_outbox" VALUES(4,'verification',1);
INSERT INTO "signoff_outbox" VALUES(5,'verification',3);
INSERT INTO "signoff_outbox" VALUES(6,'verification',4);
INSERT INTO "signoff_outbox" VALUES(7,'question',1);
INSERT INTO "signoff_outbox" VALUES(8,'question',2);
INSERT INTO "signoff_outbox" VALUES(9,'question',3);
INSERT INTO "signoff_outbox" VALUES(10,'outcome',1);
INSERT INTO "signoff_outbox" VALUES(11,'outcome',4);
INSERT INTO "signoff_outbox" VALUES(12,'outcome',5);
INSERT INTO "signoff_outbox" VALUES(13,'sample',1);
INSERT INTO "signoff_outbox" VALUES(14,'sample',4);
INSERT INTO "signoff_outbox" VALUES(15,'sample',5);
INSERT INTO "signoff_outbox" VALUES(16,'approval',6);
INSERT INTO "signoff_outbox" VALUES(17,'approval',7);
INSERT INTO "signoff_outbox" VALUES(18,'agent',1);
INSERT INTO "signoff_outbox" VALUES(19,'agent',3);
INSERT INTO "signoff_outbox" VALUES(20,'agent',4);
INSERT INTO "signoff_outbox" VALUES(21,'agent',5);
INSERT INTO "signoff_outbox" VALUES(22,'agent',6);
CREATE TABLE signoff_policies (
	id TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_policies" VALUES('911062216b2474fd70155a6a9a62147d','{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}');
CREATE TABLE signoff_publications (
	seq INTEGER NOT NULL, 
	policy_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	applied BOOLEAN NOT NULL, 
	actor TEXT, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (seq)
);
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200533671);
CREATE TABLE signoff_receipts (
	id TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_reviews (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	step INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	agent TEXT, 
	tool TEXT NOT NULL, 
	tool_id TEXT NOT NULL, 
	args TEXT NOT NULL, 
	proposed_args TEXT, 
	result TEXT, 
	agent_reason TEXT, 
	confidence FLOAT, 
	preview TEXT, 
	message TEXT, 
	parents TEXT, 
	exchanges TEXT, 
	ask_at BIGINT, 
	risk FLOAT, 
	advice TEXT, 
	recommends TEXT, 
	advise_at BIGINT, 
	requirements TEXT NOT NULL, 
	stage INTEGER NOT NULL, 
	reviewers TEXT, 
	audience TEXT DEFAULT '' NOT NULL, 
	via TEXT, 
	assignee TEXT, 
	escalated_to TEXT, 
	flag TEXT, 
	progress TEXT DEFAULT '[]' NOT NULL, 
	announced TEXT DEFAULT '[]' NOT NULL, 
	decisions TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	expires_at BIGINT, 
	due_at BIGINT, 
	closed_at BIGINT, asked TEXT, for_requester BOOLEAN DEFAULT 0 NOT NULL, withdrawn_by TEXT, since TEXT, tenant TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_reviews" VALUES(1,'b0a79231b87d2af3','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.649950Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"requester":false,"void":false}]',1796083200616143,1796688000616143,1796688000616143,NULL,'["bo"]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(2,'c578b211eafe1e18','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200629795,1796688000629795,1796688000629795,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(3,'7c084f58396c4c43','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200633662,1796688000633662,1796688000633662,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(4,'dd799ce5baab0e2c','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200640792,NULL,NULL,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(5,'8d48555bb071fbe6','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200647609,1796688000647609,1796688000647609,NULL,'[]',0,NULL,NULL,NULL);
INSERT INTO "signoff_reviews" VALUES(6,'7691b7754342fa11','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null,"requester":false},{"reviewers":"finance","quorum":1,"via":null,"requester":false}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200665788,1796688000665788,1796688000665788,NULL,'["ana"]',0,NULL,NULL,NULL);
CREATE TABLE signoff_risk_models (
	id TEXT NOT NULL, 
	model TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_runs (
	seq INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	held BOOLEAN NOT NULL, 
	own_hold BOOLEAN NOT NULL, 
	kind TEXT, 
	input TEXT, 
	agent TEXT, 
	owner TEXT, 
	goal TEXT, 
	first_goal TEXT, 
	guidance TEXT NOT NULL, 
	conversation TEXT, 
	parent_id TEXT, 
	parent_step INTEGER, 
	effects TEXT, 
	requested_by TEXT, 
	context TEXT NOT NULL, 
	output TEXT, 
	error TEXT, 
	steps INTEGER NOT NULL, 
	events INTEGER NOT NULL, 
	head TEXT NOT NULL, 
	lease TEXT, 
	lease_until BIGINT, 
	resume_at BIGINT, 
	erased_at BIGINT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, reads_goal BOOLEAN, state_version INTEGER DEFAULT '1' NOT NULL, returns TEXT, has_children BOOLEAN DEFAULT 0 NOT NULL, watched BOOLEAN DEFAULT 0 NOT NULL, version BIGINT DEFAULT '0' NOT NULL, tenant TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'643aa59f685d22ee2d559db64c3c949f3e499000a2f3c6c9456a3caea8c13a09',NULL,NULL,NULL,NULL,1796083200588206,1796083200649950,NULL,NULL,NULL,NULL,0,0,NULL,0,0,5096455610437396585,NULL);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'3be1c48a7b137d15ff79bcc0544472fb7647fb467d0901beeda4f2b169954a2f',NULL,NULL,NULL,NULL,1796083200625191,1796083200629795,NULL,NULL,NULL,NULL,0,0,NULL,0,0,5712831842515554124,NULL);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'a7f7b8865b563c133db97cd671e56802e533476ff7c6049225b2c50d8620884a',NULL,NULL,NULL,NULL,1796083200632411,1796083200633662,NULL,NULL,NULL,NULL,0,0,NULL,0,0,5539824942615569514,NULL);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'7ed106cedc571d206c19e39ce670ea53051447b0ced065f790842569e78e1725',NULL,NULL,NULL,NULL,1796083200636870,1796083200640792,NULL,NULL,NULL,NULL,0,0,NULL,0,0,6226668264495837321,NULL);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'39180402a753766f0827267196a61dd337489c1485e2745e2deb24dcf991ee1a',NULL,NULL,NULL,NULL,1796083200643143,1796083200648733,NULL,NULL,NULL,NULL,0,0,NULL,0,0,8376964916149486171,NULL);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'82fffc350cd3d556553284c67ac67ef3da70151cf5d8e72cfd337b7b148cfef7',NULL,NULL,1796083200670551,NULL,1796083200654819,1796083200672095,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,4936928998455038801,NULL);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
CREATE TABLE signoff_settings (
	version BIGINT NOT NULL
);
INSERT INTO "signoff_settings" VALUES(8285481654120258663);
CREATE TABLE signoff_signing_keys (
	id TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_state (
	id TEXT NOT NULL, 
	policy_id TEXT, 
	risk_id TEXT, 
	events INTEGER NOT NULL, 
	head TEXT NOT NULL, 
	updated_at BIGINT NOT NULL, frozen TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'9f3a01ef5b09c2f0de9a17b484598ce0f879e0538af284d90a6a824f6aca6734',1796083200533671,NULL);
CREATE TABLE signoff_steps (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	"key" TEXT, 
	within TEXT, 
	message TEXT, 
	actor TEXT, 
	status TEXT, 
	tool TEXT, 
	tool_id TEXT, 
	idempotent BOOLEAN NOT NULL, 
	fingerprint TEXT, 
	args TEXT NOT NULL, 
	proposed_args TEXT, 
	checks TEXT, 
	cautions TEXT NOT NULL, 
	reason TEXT, 
	confidence FLOAT, 
	review_id TEXT, 
	starts INTEGER NOT NULL, 
	claim TEXT, 
	claim_until BIGINT, 
	result TEXT, 
	problem TEXT, 
	again BOOLEAN NOT NULL, 
	abandoned BOOLEAN NOT NULL, 
	created_at BIGINT NOT NULL, holder TEXT, overtaken TEXT, result_type TEXT, native TEXT, tenant TEXT, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'e44a0d2e43ed257d319c0539',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200596492,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'b0a79231b87d2af3',0,NULL,NULL,NULL,NULL,0,0,1796083200616143,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'c578b211eafe1e18',1,'9412f46e6876e366e17b54a8',NULL,NULL,NULL,0,0,1796083200627618,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'7c084f58396c4c43',0,NULL,NULL,NULL,NULL,0,0,1796083200633662,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'dd799ce5baab0e2c',1,'5d7a86dfdb347aec4e138fe2',NULL,NULL,NULL,0,0,1796083200639016,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'28f59318f58f3e52c8b8518b',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200644924,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200654819,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200665788,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'7691b7754342fa11',0,NULL,NULL,NULL,NULL,0,0,1796083200665788,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200670551,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200596492);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200627618);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200633662);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200639016);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200644924);
CREATE TABLE signoff_users (
	id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	email TEXT, 
	disabled BOOLEAN NOT NULL, 
	password TEXT, 
	subject TEXT, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE signoff_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT signoff_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "signoff_version" VALUES('0002');
CREATE TABLE signoff_workers (
	agent TEXT NOT NULL, 
	id TEXT NOT NULL, 
	alive_until BIGINT NOT NULL, 
	listens BOOLEAN, 
	PRIMARY KEY (agent, id)
);
CREATE INDEX signoff_cards_review ON signoff_cards (review_id);
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, resume_at) WHERE resume_at IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_memberships_folded ON signoff_memberships (folded);
CREATE INDEX signoff_steps_tenant ON signoff_steps (tenant, tool, created_at) WHERE tenant IS NOT NULL;
CREATE INDEX signoff_reviews_tenant ON signoff_reviews (tenant, tool, closed_at) WHERE tenant IS NOT NULL;
COMMIT;
