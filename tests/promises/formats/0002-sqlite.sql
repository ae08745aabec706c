BEGIN TRANSACTION;
CREATE TABLE signoff_absences (
	person TEXT NOT NULL, 
	until BIGINT NOT NULL, 
	stand_in TEXT, 
	actor TEXT NOT NULL, since BIGINT, 
	PRIMARY KEY (person)
);
CREATE TABLE signoff_brakes (
	id TEXT NOT NULL, 
	PRIMARY KEY (id)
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
	revoked_at BIGINT, 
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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200358955,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','BvPmWaQPfSOnGInYvEkZ6A','5aff2721ba48267e9d5ee7fd130e8b8109ef2e2735f6185367aec7393b6de5bc');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083200427771,NULL,NULL,NULL,'{"goal":"The approval"}','fugJ6DNOUWEEKHiBgUy7tg','5c797e994d28b96be2a569262bb71c80dfe4cb5989fa763e363100915d809267');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083200435612,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','zZnXtZtB4Dcz9XIrkdo-6A','c0af9e29deb8bd4fec8d9e9654dabcb491f8b8f8b5069224fa990d93d328456d');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083200455924,NULL,1,NULL,'{"tool":"refund"}','fFo6RhunM803t6bBZcCKrg','5cf30b69150e144c5f5d7edbdd47ce41fe5a8cb8a94c0ec99af56a781e6fd5d3');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083200457756,NULL,2,'7bdc77cddd1a4ed8','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','IHfRnL7GRm6qRW7QhQ2GaQ','98f30c26e576d61222da3be02c9f08bff29a164b285386f7e5e4bea4c8e1e021');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083200457756,NULL,NULL,NULL,'{}','DzvuUuVBiPS8g1ezyM3TPQ','ecde8881b8f09c4bb274eda3793189f83b6494e96705b716f64d704ccac25513');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083200470352,NULL,NULL,NULL,'{"goal":"The verification"}','g-0767MvjAJkRaUHXxyz1g','07a5691cb910098b04fe30ce9f3d201f6759026e9ff426cb8d011143ef284c08');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083200472605,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','y4BFDUE_TQl5tB285fly8A','ab4310000bb20c04fbf689155acfe26e9a219a4578ae997f5b4dcd578f02a792');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083200474138,NULL,1,'dc5e0d4aa4af2fac','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','SG_B8sc6-WaO16JQWf36_w','506475e695534abeca4a597d6326b816238e7d9cb1d695161b121249eedef198');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083200474138,NULL,NULL,NULL,'{}','1G6-dLTnX0RL1prW7SHnDw','f532d98fdd2beb6896166b15d16eb82822ed8f9c36754cf7f89fe4b829d920e9');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083200477019,NULL,NULL,NULL,'{"goal":"The question"}','V6cdlVArc3jntc4PgSDiBQ','9768eb94ba1b1904b05402e3c07c51dbf37833ea305f813730b00d5338c0bf0f');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083200478475,NULL,1,'8636803d20bcce92','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','swY2B9YGbUwQTIpSX5RqJw','eb645ccb1dc52b60027dc32c662060373163df84432ffe18f24a19cbf910e257');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083200478475,NULL,NULL,NULL,'{}','B05T70H3OHmddKY7yvGozA','5405901ceed515c122af07f442b664d6302a09f2a3597ade387bcdb41cce4ed3');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083200482071,NULL,NULL,NULL,'{"goal":"The outcome"}','Ex4tEziTnCHOAvjSaeDz2A','a2db518e3d79bcaa1b0f200d975a06c616d50de4febaeb3eb055309b7d34f8a0');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083200484214,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','NRFBDvYH-BAhj310DgQveA','6480ab8cbad1c376c5d2ac5d82e4b9b9b98be8e99d3f0f4499acb249afe266d0');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083200485455,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','QWh_YV6D9w4Hsv8Zu0d6Mw','d6a597f5c9cd1785e57d6b3199555832a6b317591c2d5a92c345baf4d0100271');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083200485455,NULL,1,'caf96ecd13791ac0','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','q850z95Q11Xwuuz8VjFLoQ','b2c2642efae8acd5b533a0e6312b3bf1cd73710e77274dffb95fcf5947b7c235');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083200485455,NULL,NULL,NULL,'{}','GG656sygunysekBZrqDedw','ede90f111f7ad019e816fa48ac08dd24bd759bba2a03ffbfe834ab8927c94c36');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083200487607,NULL,NULL,NULL,'{"goal":"The sample"}','ILC9NzUEMcGhoZkERHE54Q','e14219bc3d6a018a32f79e2f43c7c6621e565e549c4cc5d0d984fde74c8f45c8');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083200489560,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','VOcQbqYs_VVi1iyoblOfiQ','729f39fad690465e5f264a0b15c6ad1c7e53ba737e50c8343413883aae8e3f35');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083200492248,NULL,1,NULL,'{"tool":"invoice"}','BXNNNeVvUhMq5Kd8OLZbdg','6fae5ca7be54b16f6bb49bc0ece5ffb9801419d0c08e735d356747a69618bb17');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083200492248,NULL,1,'322118185d7f7415','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','P69m7RYm2HLRx1Mb8M33VA','63e4de13b8d2977884b243f4872e023d72af48356d2ef2dc09000bdb875403d6');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083200494406,NULL,NULL,NULL,'{}','ZOJ9OxjtxX5_jS3oONMAfw','b1015558fae9c322be4caaba1a1cbcd15ad8a50f56ac55d1a06c100bfafdf4fa');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083200498882,'ana',2,'7bdc77cddd1a4ed8','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','6JIID6jQ4pfdoqrPzRPOBg','873932d1eca072886fa227d776823991c1be4bad09820e3e708d96ed5e756758');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083200498882,NULL,2,'7bdc77cddd1a4ed8','{"reviewers":"finance","stage":2}','djpnyLeATrfkwFdGCxFwLg','ccb6e13a525461a0b17aef27acbc3764284ecb08248eb51d61e3f034a4c100fc');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083200512229,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','e0ydiVJmz4CeX8kpxu8GUg','b2eadfa607902c9690a6af0878258a6f99475d5ce6aefc63707c9134ea1615cf');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083200516052,NULL,2,NULL,'{"role":"assistant"}','Q6X_M42bq0wtBCKAqWfraQ','b8e2559dfbb495afa0ae15f9acd094969c1bf558e3c6c0a27fb351ff6a46cbf5');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083200516126,NULL,3,'8821eefdff351398','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','s6m2KxbljLjSyBzKo7gcbQ','052edcec34f64c31e5059ca04c2734de3b3788a8dff3b057bbea8f01905f3b1a');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083200516126,NULL,NULL,NULL,'{}','JB5WDgITfol598GvkCT0hw','3bd6c649b8932428d95499969074230282873a4af2cca337962a575fa20c53e7');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083200521577,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','LrTHmV3d-B4Br3m0iQtKFg','bf6584ae3ba3d0dd7d669839ccb46a85cf5355407157657f7b34b4b9ffa04f53');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083200523118,'ana',NULL,NULL,'{"via":"python"}','VUxNDTXd9e5ingf6JaJghQ','54d709526bdf1ed11f2aaca2d5f7cf6d44c3717b54d22f1d96ed623904d57e51');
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
	revoked_by TEXT, 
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
INSERT INTO "signoff_outbox" VALUES(1,'',1);
INSERT INTO "signoff_outbox" VALUES(2,'approval',1);
INSERT INTO "signoff_outbox" VALUES(3,'approval',2);
INSERT INTO "signoff_outbox" VALUES(4,'approval',3);
INSERT INTO "signoff_outbox" VALUES(5,'approval',4);
INSERT INTO "signoff_outbox" VALUES(6,'approval',5);
INSERT INTO "signoff_outbox" VALUES(7,'verification',1);
INSERT INTO "signoff_outbox" VALUES(8,'verification',2);
INSERT INTO "signoff_outbox" VALUES(9,'verification',3);
INSERT INTO "signoff_outbox" VALUES(10,'verification',4);
INSERT INTO "signoff_outbox" VALUES(11,'question',1);
INSERT INTO "signoff_outbox" VALUES(12,'question',2);
INSERT INTO "signoff_outbox" VALUES(13,'question',3);
INSERT INTO "signoff_outbox" VALUES(14,'outcome',1);
INSERT INTO "signoff_outbox" VALUES(15,'outcome',2);
INSERT INTO "signoff_outbox" VALUES(16,'outcome',3);
INSERT INTO "signoff_outbox" VALUES(17,'outcome',4);
INSERT INTO "signoff_outbox" VALUES(18,'outcome',5);
INSERT INTO "signoff_outbox" VALUES(19,'sample',1);
INSERT INTO "signoff_outbox" VALUES(20,'sample',2);
INSERT INTO "signoff_outbox" VALUES(21,'sample',3);
INSERT INTO "signoff_outbox" VALUES(22,'sample',4);
INSERT INTO "signoff_outbox" VALUES(23,'sample',5);
INSERT INTO "signoff_outbox" VALUES(24,'approval',6);
INSERT INTO "signoff_outbox" VALUES(25,'approval',7);
INSERT INTO "signoff_outbox" VALUES(26,'agent',1);
INSERT INTO "signoff_outbox" VALUES(27,'agent',2);
INSERT INTO "signoff_outbox" VALUES(28,'agent',3);
INSERT INTO "signoff_outbox" VALUES(29,'agent',4);
INSERT INTO "signoff_outbox" VALUES(30,'agent',5);
INSERT INTO "signoff_outbox" VALUES(31,'agent',6);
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200358955);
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
	closed_at BIGINT, asked TEXT, 
	PRIMARY KEY (seq), 
	UNIQUE (id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_reviews" VALUES(1,'7bdc77cddd1a4ed8','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:00.498882Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]',1796083200457756,1796688000457756,1796688000457756,NULL,'["bo"]');
INSERT INTO "signoff_reviews" VALUES(2,'dc5e0d4aa4af2fac','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200474138,1796688000474138,1796688000474138,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(3,'8636803d20bcce92','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200478475,1796688000478475,1796688000478475,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(4,'caf96ecd13791ac0','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200485455,NULL,NULL,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(5,'322118185d7f7415','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083200492248,1796688000492248,1796688000492248,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(6,'8821eefdff351398','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083200516126,1796688000516126,1796688000516126,NULL,'["ana"]');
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
	wake_at BIGINT, 
	erased_at BIGINT, 
	created_at BIGINT NOT NULL, 
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, reads_goal BOOLEAN, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'ccb6e13a525461a0b17aef27acbc3764284ecb08248eb51d61e3f034a4c100fc',NULL,NULL,NULL,NULL,1796083200427771,1796083200498882,NULL,NULL,NULL,NULL,0);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'f532d98fdd2beb6896166b15d16eb82822ed8f9c36754cf7f89fe4b829d920e9',NULL,NULL,NULL,NULL,1796083200470352,1796083200474138,NULL,NULL,NULL,NULL,0);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'5405901ceed515c122af07f442b664d6302a09f2a3597ade387bcdb41cce4ed3',NULL,NULL,NULL,NULL,1796083200477019,1796083200478475,NULL,NULL,NULL,NULL,0);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'ede90f111f7ad019e816fa48ac08dd24bd759bba2a03ffbfe834ab8927c94c36',NULL,NULL,NULL,NULL,1796083200482071,1796083200485455,NULL,NULL,NULL,NULL,0);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'b1015558fae9c322be4caaba1a1cbcd15ad8a50f56ac55d1a06c100bfafdf4fa',NULL,NULL,NULL,NULL,1796083200487607,1796083200494406,NULL,NULL,NULL,NULL,0);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'54d709526bdf1ed11f2aaca2d5f7cf6d44c3717b54d22f1d96ed623904d57e51',NULL,NULL,1796083200521577,NULL,1796083200512229,1796083200523118,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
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
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'5aff2721ba48267e9d5ee7fd130e8b8109ef2e2735f6185367aec7393b6de5bc',1796083200358955,NULL);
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
	created_at BIGINT NOT NULL, holder TEXT, overtaken TEXT, result_type TEXT, native TEXT, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'-AaA_d7FRPIpGrDB',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083200435612,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'7bdc77cddd1a4ed8',0,NULL,NULL,NULL,NULL,0,0,1796083200457756,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'dc5e0d4aa4af2fac',1,'817AK_uc55t_mYSL',NULL,NULL,NULL,0,0,1796083200472605,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'8636803d20bcce92',0,NULL,NULL,NULL,NULL,0,0,1796083200478475,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'caf96ecd13791ac0',1,'bsP6r4tw9ZEDpoBk',NULL,NULL,NULL,0,0,1796083200484214,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'9-Nm-p_qjsh241pe',NULL,'"invoice 50 on E5"',NULL,0,0,1796083200489560,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200512229,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200516052,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'8821eefdff351398',0,NULL,NULL,NULL,NULL,0,0,1796083200516126,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083200521577,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200437960);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200472745);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083200479336);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083200484325);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083200489691);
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
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_memberships_folded ON signoff_memberships (folded);
COMMIT;
