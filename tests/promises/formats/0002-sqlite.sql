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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200922360,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','WuvIVsIFgM1XhBFBi-MXbw','2d088f0ae737f767e7ba12275701c4f3a52f9fdb1ccd43f8337fcd6215f400c8');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083201171656,NULL,NULL,NULL,'{"goal":"The approval"}','dymU0DXSNTsbE0q_fLme7A','1956c50e5ddbae95a491fcb1670bc422f5dd35836e87b99be1d90cce5af28e0b');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083201196133,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','YgIzxayemiCwgAABI6_W-Q','6d6f8cfee55c1ae01d34a52f6f4ef8fe05416c8cda99eaa4a1d859d4c0a47595');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083201242394,NULL,1,NULL,'{"tool":"refund"}','3VvD_q7cLsOBfVZK0USE6Q','19bdb50de49ab9f5cbceccebbfbdaafd736b9258de77076dba64d2a204da9f0d');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083201249826,NULL,2,'891ec7910408c1fd','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','v1NkF93KWVgK-wmatn2Qfw','c0bbda4fcbddf011c18fdcc339a8a93c7f39a60f8ce6d500f980516b68d34afa');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083201249826,NULL,NULL,NULL,'{}','OHoCFnDY6I0qG8HOXCqBYg','b50610b0b7aae3364f6e4283ac6197aaef4bfaed33768bf5e3b9e0c8cdedf5c1');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083201273699,NULL,NULL,NULL,'{"goal":"The verification"}','XPfH7uD8lU87_4wt04c3Nw','b603bf74456394f296b41c47273940d89303d0a98f92107899173a8c97676787');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083201277573,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','cyS1wh2j1UgHCiaP5fNhRw','1f115b1ad5377b1847d585de3c16f5d1d30b2b1b731ecd690ad7fca8998a4382');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083201282751,NULL,1,'92e7587e7806e999','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','Qu3dojnH-tmaqYqjDEXAMg','87753d70d0ee4aaac1f80985805afd6c423fe9b7eac17387595d8d9ff18e997a');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083201282751,NULL,NULL,NULL,'{}','2omVJfktyxEs66bBCaTUug','167376a6effa61cd9045adc1233d59886d75d7a8f3f20c04650dc48d45101be1');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083201286465,NULL,NULL,NULL,'{"goal":"The question"}','yLh_hoxVk4ZZ-PD58Lr3FA','d13a3c1b9795b16b26a9b964d37688150d1a30149957ad9fad9401ddaddcfdb9');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083201291335,NULL,1,'afedc086743d633e','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','yLpEkMVXQFL7_jZMdu6RKA','4504008ce937c0a76998213285a0f00457b329ee4162df48c5098992674a46d1');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083201291335,NULL,NULL,NULL,'{}','dr9-KXY5awq6Ng2uwUBjEA','c24222e5f6fc882344c7ac56becbf0d8498543791a696af0c1854518c5c01f20');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083201298478,NULL,NULL,NULL,'{"goal":"The outcome"}','XGTiMR6AltJu3HlTe_II3g','fb9b3d1e0576075a61740fcc96e7f6fae6f289894436ad3ee0ca78cd7ac69a50');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083201303582,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','LPEbSpfdwEXu-2UF55TBYQ','052bb352e1fdfc3cdd55375d2134263f30481059da33661fd1dd8117c124d6f2');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083201305780,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','0KRHpQHPV66eeczj2ZuAjA','2b2626a39597e0e9dbf03dbc9e69fe2dbe1148e625712cc7be36ad5efecc2cb2');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083201305780,NULL,1,'4350994691fe721a','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','aPKGyxALltd07KpkPoMpgg','05a458698891dd272fd173d9abb0e9e30253b9b13a3c0343d2d9b3c3bff2501c');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083201305780,NULL,NULL,NULL,'{}','w_xyi7Opf0YbqYRcbwDOfQ','d41f520d3d5e178c5ac1556b2a2d7865728913b8f1c632bee30f3d4d5a9d667a');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083201311176,NULL,NULL,NULL,'{"goal":"The sample"}','KFAtm9I6dzKH1c57EyO5sw','c105416531d8eebd84dd105d8631976fb68a1799795fba0787957ce7a0c3f16c');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083201313467,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','U_BO5Dliy2vTLJzYd5ReEA','29a20f9f0de0612140f299fbfa84ffacd34a26aa6d3fab8921035208d4a30ee4');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083201316475,NULL,1,NULL,'{"tool":"invoice"}','X6tBDA5v_qUUa43hU-KQpA','073c6543514afc13d715290c319a1ddff52c9ec35e7ed294db759f7a52dc5a3e');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083201316475,NULL,1,'d8a743bba7952df7','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','K7kRChnw5uepY7utVXFPDA','89703b7e7e459cc82cc48bfbd246c90e57cfec03599947370fb617d561b62e65');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083201317771,NULL,NULL,NULL,'{}','Owly1U5obwbEYcJgI2FKRw','097f56cb1c1adaf00f3f2c464b9ab1fde0e5e2818f36803c8b4bd39a78b47e7d');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083201318883,'ana',2,'891ec7910408c1fd','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','-5QvYcrufSaolbAQkAQS0Q','6f75736b8b31bfd499799b27180f7bade966147bf8a4142fbcd6d08c9b63b274');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083201318883,NULL,2,'891ec7910408c1fd','{"reviewers":"finance","stage":2}','boXj4iv0Ht0p11_K7A9uWg','4ae9fd2eb47f6b337e3b490d9d1ab33fbbe9835f4820146764fb054d28f28d3b');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083201326676,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','panhmHpJdkPwiYVU8Dh5Vw','6d942dcd8e5c9f626359de59ef476e9bd1b5fd055c220d10fdbb2410fb17fd2c');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083201333762,NULL,2,NULL,'{"role":"assistant"}','vrJ0oQshnlk8fqqMdEBhbQ','0d58c32bd69c7d2d62280f9bd9f3070007d1ac2aa281cdc037bbbcc3b1a48057');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083201333762,NULL,3,'f9114f0e47ec2093','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','HanbYHuG07V8Vd9l65-f4A','f58bf2a04292ed3b6b148a34268a8e35e4b306c9aa45cf45622b39226b97b8fd');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083201333762,NULL,NULL,NULL,'{}','iqD6OHCKxh6OPKZmZKgECA','7a3c614fdd6838fad41726b15b50ed196e1a7d1b377852a29e7446757f23b08d');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083201339054,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','j0doRycPI1SpZfSEfA3UcA','e3b7d08d5d5b0e7d61561488e4ac73e9e7beab3994c961795faad2335bbcb597');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083201341777,'ana',NULL,NULL,'{"via":"python"}','etynNLr4L4JPyv9BpWV5Yw','5f5250c4bbf69ccd1803fbeefc4bf6591d8a0242ecf27ede8dd23a54b0fbfd94');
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200922360);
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
INSERT INTO "signoff_reviews" VALUES(1,'891ec7910408c1fd','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:01.318883Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]',1796083201249826,1796688001249826,1796688001249826,NULL,'["bo"]');
INSERT INTO "signoff_reviews" VALUES(2,'92e7587e7806e999','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201282751,1796688001282751,1796688001282751,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(3,'afedc086743d633e','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201291335,1796688001291335,1796688001291335,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(4,'4350994691fe721a','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201305780,NULL,NULL,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(5,'d8a743bba7952df7','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201316475,1796688001316475,1796688001316475,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(6,'f9114f0e47ec2093','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083201333762,1796688001333762,1796688001333762,NULL,'["ana"]');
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
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, reads_goal BOOLEAN, state_version INTEGER DEFAULT '1' NOT NULL, has_children BOOLEAN DEFAULT 0 NOT NULL, watched BOOLEAN DEFAULT 0 NOT NULL, version BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'4ae9fd2eb47f6b337e3b490d9d1ab33fbbe9835f4820146764fb054d28f28d3b',NULL,NULL,NULL,NULL,1796083201171656,1796083201318883,NULL,NULL,NULL,NULL,0,0,0,0,6408856878673821752);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'167376a6effa61cd9045adc1233d59886d75d7a8f3f20c04650dc48d45101be1',NULL,NULL,NULL,NULL,1796083201273699,1796083201282751,NULL,NULL,NULL,NULL,0,0,0,0,7209529073196125808);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'c24222e5f6fc882344c7ac56becbf0d8498543791a696af0c1854518c5c01f20',NULL,NULL,NULL,NULL,1796083201286465,1796083201291335,NULL,NULL,NULL,NULL,0,0,0,0,8545853242674869976);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'d41f520d3d5e178c5ac1556b2a2d7865728913b8f1c632bee30f3d4d5a9d667a',NULL,NULL,NULL,NULL,1796083201298478,1796083201305780,NULL,NULL,NULL,NULL,0,0,0,0,5854740214871243609);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'097f56cb1c1adaf00f3f2c464b9ab1fde0e5e2818f36803c8b4bd39a78b47e7d',NULL,NULL,NULL,NULL,1796083201311176,1796083201317771,NULL,NULL,NULL,NULL,0,0,0,0,5297406610754348663);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'5f5250c4bbf69ccd1803fbeefc4bf6591d8a0242ecf27ede8dd23a54b0fbfd94',NULL,NULL,1796083201339054,NULL,1796083201326676,1796083201341777,NULL,NULL,NULL,NULL,NULL,0,0,0,8607527043459331027);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
CREATE TABLE signoff_settings (
	version BIGINT NOT NULL
);
INSERT INTO "signoff_settings" VALUES(8645279982788998249);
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
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'2d088f0ae737f767e7ba12275701c4f3a52f9fdb1ccd43f8337fcd6215f400c8',1796083200922360,NULL);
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
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'ae74bff85ad30c62ea7fc62a',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083201196133,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'891ec7910408c1fd',0,NULL,NULL,NULL,NULL,0,0,1796083201249826,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'92e7587e7806e999',1,'3fd7812e4d51a62e7f17a501',NULL,NULL,NULL,0,0,1796083201277573,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'afedc086743d633e',0,NULL,NULL,NULL,NULL,0,0,1796083201291335,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'4350994691fe721a',1,'2b8fa157cfad6f7681f48974',NULL,NULL,NULL,0,0,1796083201303582,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'3f5c1b1c10dee70ea0de8c32',NULL,'"invoice 50 on E5"',NULL,0,0,1796083201313467,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083201326676,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083201333762,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'f9114f0e47ec2093',0,NULL,NULL,NULL,NULL,0,0,1796083201333762,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083201339054,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083201196133);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083201277573);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083201291335);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083201303582);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083201313467);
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
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, resume_at) WHERE resume_at IS NOT NULL;
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE INDEX signoff_memberships_folded ON signoff_memberships (folded);
COMMIT;
