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
INSERT INTO "signoff_events" VALUES(1,'',1,'policy.published',1796083200749374,NULL,NULL,NULL,'{"policy":"911062216b2474fd70155a6a9a62147d","file":"policy.yaml","via":"start","document":{"groups":{"support":["ana"],"finance":["bo"]},"rules":[{"name":"large","action":"review","tools":["refund"],"when":"args.amount > 100","stages":[{"reviewers":"support"},{"reviewers":"finance"}]}]}}','tB4Ru2n-1snLfEqfmuwwzA','f1c9f70b159127285baf1fa13949e58ab87126a81e1104c227e6f9d0e15b868f');
INSERT INTO "signoff_events" VALUES(2,'approval',1,'run.started',1796083201053582,NULL,NULL,NULL,'{"goal":"The approval"}','Fr3CBFg2cN1Nw5atpqZ34Q','d6a1861e513768a07b17798e6339a8346f46dd688d10efffd5e793c1a1256f12');
INSERT INTO "signoff_events" VALUES(3,'approval',2,'call.started',1796083201076669,NULL,1,NULL,'{"tool":"refund","args":{"order":"订单-1","amount":5}}','5uI957UFLL0eSrOAXmdnOQ','a14fd4da2489d5da03a469b1604f1bfa1751b907bfa58dea4ec6c4051b08abd3');
INSERT INTO "signoff_events" VALUES(4,'approval',3,'call.done',1796083201111438,NULL,1,NULL,'{"tool":"refund"}','Neb9rAwELC3_w0kacGtAXw','1b13b4c52ec2b69f795058f75e0f041f004af23117d72036ffc9086d241383f0');
INSERT INTO "signoff_events" VALUES(5,'approval',4,'review.opened',1796083201113114,NULL,2,'f8907b5af60111ee','{"kind":"approval","tool":"refund","args":{"order":"订单-1","amount":250},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 250."],"reviewers":"support"}','9WaCA4XWjfCELPSsbvLxQA','4f8050cb592d58b50973e04e40a5856fd87ef2bef0764636c2f205567c6f624a');
INSERT INTO "signoff_events" VALUES(6,'approval',5,'run.paused',1796083201113114,NULL,NULL,NULL,'{}','KN5qcEfRC2BlYLIJCzr69Q','90c8fa0c6d924f8426ad6410bee2f37583583bbb5d297b26e224667bf3751ef1');
INSERT INTO "signoff_events" VALUES(7,'verification',1,'run.started',1796083201131556,NULL,NULL,NULL,'{"goal":"The verification"}','zbS-K_lKG85sLYm-BZDpIA','e20ce3ef8d60b4a5406295352e977dc92b92d2789f138593fc0cde099fd124ce');
INSERT INTO "signoff_events" VALUES(8,'verification',2,'call.started',1796083201135410,NULL,1,NULL,'{"tool":"quote","args":{"order":"B2","amount":30}}','5tfZAR7xAZPEau9tBRomsw','e5768f96c00c182eeffb18214562a40ad6135a10119b94b4fb59e2747062ae24');
INSERT INTO "signoff_events" VALUES(9,'verification',3,'review.opened',1796083201141698,NULL,1,'447d3cb035ecba6a','{"kind":"verification","tool":"quote","args":{"order":"B2","amount":30},"why":["quote has its result verified."]}','MzRSphyJt0-QqIZFNDguAQ','3660d98708572ae9f623b0dacba088db482cbedb5eacb540da8baee906473943');
INSERT INTO "signoff_events" VALUES(10,'verification',4,'run.paused',1796083201141698,NULL,NULL,NULL,'{}','46d7A9CfhvG1GWPf6mka7w','920573fbb47e18498e47d9b57a1c04a3ad27c52d60823793045a998c583e060d');
INSERT INTO "signoff_events" VALUES(11,'question',1,'run.started',1796083201146127,NULL,NULL,NULL,'{"goal":"The question"}','ykDA4dyO7Pan_oIaqHO3_g','33dcbe438cc276c27704553484a8aebca9565aafe997cc0ed4510e1a100fd0a2');
INSERT INTO "signoff_events" VALUES(12,'question',2,'review.opened',1796083201147873,NULL,1,'347b776eca6fd110','{"kind":"question","tool":"ask_person","args":{"question":"Which order?","options":["C3","C4"]},"why":["Which order?"]}','7f1jffGbPp5hgjapdEwoaA','facaddc12d3c390b7b38b0849a99a54d407eba8c02e04e64a978a913b2f4a94a');
INSERT INTO "signoff_events" VALUES(13,'question',3,'run.paused',1796083201147873,NULL,NULL,NULL,'{}','zKQDXJj5rqmkRuNEjKxl7w','031df504f7c004751048289521a8b60d0db2d96d9cb8a58da1bf50171da08072');
INSERT INTO "signoff_events" VALUES(14,'outcome',1,'run.started',1796083201152688,NULL,NULL,NULL,'{"goal":"The outcome"}','lrS9COgnhsa6OL3vNOaK3g','3351666d015a2bb079259903f1bee84956c1a4e4905d47f322d8fe2c6fb84139');
INSERT INTO "signoff_events" VALUES(15,'outcome',2,'call.started',1796083201156702,NULL,1,NULL,'{"tool":"transfer","args":{"order":"D4","amount":40}}','ibd5ew3g0IOTUZoV60GMXA','a10c01650134f2885f229e37c502a9efc76f3d4b804d7e40f15fdb965b26238c');
INSERT INTO "signoff_events" VALUES(16,'outcome',3,'call.unknown',1796083201161806,NULL,1,NULL,'{"tool":"transfer","why":"it was cut off by TimeoutError: The bank did not answer."}','sjvTRyyt-GSqYMpOD0Ba_A','bd7a9073e015038725554550379cc290cd1c2b7265245bec2d307d04c3676147');
INSERT INTO "signoff_events" VALUES(17,'outcome',4,'review.opened',1796083201161806,NULL,1,'5609861f9e04eb2b','{"kind":"outcome","tool":"transfer","args":{"order":"D4","amount":40},"why":["transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect."]}','vfV7ddASVLnoSp1vtlNlrQ','2db85d041b358a7c28f3741dcdc39afa4861e6b58aa7db95144c26f69a2ab8c0');
INSERT INTO "signoff_events" VALUES(18,'outcome',5,'run.paused',1796083201161806,NULL,NULL,NULL,'{}','n91wwq8-6_40P36DFYQzmw','1d7f3f956ae84b5c56421cf1e51f0c85e237dc4d2ec2faba196976c4bffee08d');
INSERT INTO "signoff_events" VALUES(19,'sample',1,'run.started',1796083201164617,NULL,NULL,NULL,'{"goal":"The sample"}','XUDHnSPz9U7i8hTiWCo7zA','c1bb4deb005da5fab9811c22951b7853edd36a7c188a052ab5f89e9705161462');
INSERT INTO "signoff_events" VALUES(20,'sample',2,'call.started',1796083201171300,NULL,1,NULL,'{"tool":"invoice","args":{"order":"E5","amount":50}}','VfwSpirV7zAfNDTSCMAFhQ','23d43eea9d9a447c1ed17544c13664713d0cfcf0424dfdd1fce141c318b44c7c');
INSERT INTO "signoff_events" VALUES(21,'sample',3,'call.done',1796083201176710,NULL,1,NULL,'{"tool":"invoice"}','nlyM33aPn0i2zO-haAYmhA','4cd4baa505529e74797d2719ca1043effda18f63eb3ce16b7b2384ca5fda2e92');
INSERT INTO "signoff_events" VALUES(22,'sample',4,'review.opened',1796083201176710,NULL,1,'1ce7de2b7ea39355','{"kind":"sample","tool":"invoice","args":{"order":"E5","amount":50},"why":["invoice is sampled at a rate of 1."]}','RvdcBLOb6aNTXfFSL7qf3A','9610e1919d9d99b88956207b5be1b60ddd9dc50bdfcb4b89cee3f31f29dcbaa8');
INSERT INTO "signoff_events" VALUES(23,'sample',5,'run.finished',1796083201178486,NULL,NULL,NULL,'{}','mnFhCd3VpLDPYGvcumLCxA','600cd8f765981f7b9ad5894177ee0e7852a5de756f381fe482113ca7ca55893e');
INSERT INTO "signoff_events" VALUES(24,'approval',6,'review.decided',1796083201179963,'ana',2,'f8907b5af60111ee','{"action":"approve","tool":"refund","edited":true,"args_before":{"order":"订单-1","amount":250},"args_after":{"order":"订单-1","amount":200},"digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","via":"python"}','YLiC-G970R1v9DXTRUzawA','204ad95a70762e8f3607b627967a2fce496e2b69f9e8ed3a9235ea5685f8e505');
INSERT INTO "signoff_events" VALUES(25,'approval',7,'review.advanced',1796083201179963,NULL,2,'f8907b5af60111ee','{"reviewers":"finance","stage":2}','D8QkRdoQQWcrdQRozwh2PA','6060b800271f91803d5127c5523e1c86aa4d7d5fb5622a9dbf7869eb77b356b4');
INSERT INTO "signoff_events" VALUES(26,'agent',1,'run.started',1796083201198543,NULL,NULL,NULL,'{"goal":"Refund order F6","agent":"support","conversation":"chat"}','ppVpcgB0bAN5y5_ayuJjmw','d8bf9ec0e866be3c9638c0ab6f4e75714002eb8cbec289292b580d1f13d22065');
INSERT INTO "signoff_events" VALUES(27,'agent',2,'message.added',1796083201216564,NULL,2,NULL,'{"role":"assistant"}','7uKha_gWOZ3XUVpjx_L9cg','9085c4f8cf7200f4b41ba32b84d0019ddee5c18e629aef2678b64e11267060b2');
INSERT INTO "signoff_events" VALUES(28,'agent',3,'review.opened',1796083201216564,NULL,3,'a084b937b28b2107','{"kind":"approval","tool":"refund","args":{"order":"F6","amount":600},"why":["Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600."],"reviewers":"support"}','eo4fXXljyBgBdUHPHeKM5g','3f09e1afeb16c2965a8afab05964cb1ac5927205c52983a02aea4483ca2ff5ef');
INSERT INTO "signoff_events" VALUES(29,'agent',4,'run.paused',1796083201216564,NULL,NULL,NULL,'{}','zSljRlhCJHtrwGJJA73kSw','b2b24abaf4ead090c8f84ccebb380762b0be870c01600a7a9e9d64e624ab3f26');
INSERT INTO "signoff_events" VALUES(30,'agent',5,'run.guided',1796083201224348,'ana',4,NULL,'{"text":"Be brief","via":"python","priority":0}','h0irKkdFFnj6uio_Gzm1OA','29a5e88f7b4ab38988da7bd145a3f677d75dbed189af8cea0e8fd15ec153ff3d');
INSERT INTO "signoff_events" VALUES(31,'agent',6,'run.held',1796083201226505,'ana',NULL,NULL,'{"via":"python"}','IQv7xUakdQ8BiGak4G81RQ','d0789e56c1900444cd7a68242a93dc85c34d115e86354e6ef903a7f67f6c6ef5');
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
INSERT INTO "signoff_publications" VALUES(1,'911062216b2474fd70155a6a9a62147d','"\ngroups: {support: [ana], finance: [bo]}\nrules:\n  - name: large\n    tools: [refund]\n    when: args.amount > 100\n    action: review\n    stages: [{reviewers: support}, {reviewers: finance}]\n"',0,NULL,1796083200749374);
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
INSERT INTO "signoff_reviews" VALUES(1,'f8907b5af60111ee','approval',2,'approval','pending',NULL,'refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,NULL,NULL,NULL,'"The approval"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 200.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":200}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',2,'finance','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":["ana"],"lacking":0},{"approved_by":[],"lacking":1}]','[]','[{"by":"ana","action":"approve","args":{"order":"订单-1","amount":200},"result":null,"comment":null,"at":"2026-12-01T00:00:01.179963Z","digest":"fe0e024f4e5fd03dd9332da3fe06a3fd67d60d1a8db58401785781173ebc4264","group":"support","stands_for":null,"escalated":false,"via":null,"void":false}]',1796083201113114,1796688001113114,1796688001113114,NULL,'["bo"]');
INSERT INTO "signoff_reviews" VALUES(2,'447d3cb035ecba6a','verification',1,'verification','pending',NULL,'quote','bd6ed36f902b667ca5cacbde7d338419','{"order":"B2","amount":30}',NULL,'"quote 30 on B2"',NULL,NULL,NULL,'"The verification"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:quote","code":"always","text":"quote has its result verified.","action":"verify","description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201141698,1796688001141698,1796688001141698,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(3,'347b776eca6fd110','question',1,'question','pending',NULL,'ask_person','bc259b8e06fb9e14469c83455ebcacc9','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,NULL,NULL,NULL,'"The question"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"question","code":"question","text":"Which order?","action":null,"description":null,"condition":null,"values":{}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201147873,1796688001147873,1796688001147873,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(4,'5609861f9e04eb2b','outcome',1,'outcome','pending',NULL,'transfer','b67cacdd200af73b3138a55116253ea9','{"order":"D4","amount":40}',NULL,NULL,NULL,NULL,NULL,'"The outcome"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"outcome","code":"interrupted","text":"transfer started, but it was cut off by TimeoutError: The bank did not answer.. Check whether it took effect.","action":null,"description":null,"condition":null,"values":{"cause":"it was cut off by TimeoutError: The bank did not answer."}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":null,"valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201161806,NULL,NULL,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(5,'1ce7de2b7ea39355','sample',1,'sample','pending',NULL,'invoice','80bd0139a5574ed278db1223c9ae10cc','{"order":"E5","amount":50}',NULL,'"invoice 50 on E5"',NULL,NULL,NULL,'"The sample"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"tool:invoice","code":"sampled","text":"invoice is sampled at a rate of 1.","action":"sample","description":null,"condition":null,"values":{"rate":1.0}}],"stages":[{"reviewers":null,"quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,NULL,'	
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1}]','[]','[]',1796083201176710,1796688001176710,1796688001176710,NULL,'[]');
INSERT INTO "signoff_reviews" VALUES(6,'a084b937b28b2107','agent',3,'approval','pending','support','refund','2c9d9bab0fe160ff8ad640d78e74a8f6','{"order":"F6","amount":600}',NULL,NULL,NULL,NULL,NULL,'"Refund order F6"',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"findings":[{"rule":"large","code":"condition","text":"Rule large: refund needs approval when `args.amount > 100`, and args.amount is 600.","action":"review","description":null,"condition":"args.amount > 100","values":{"args.amount":600}}],"stages":[{"reviewers":"support","quorum":1,"via":null},{"reviewers":"finance","quorum":1,"via":null}],"timeout":"P7D","valid_for":"P7D","remind_after":null,"escalations":[],"policy":null}',1,'support','	support
	finance
',NULL,NULL,NULL,NULL,'[{"approved_by":[],"lacking":1},{"approved_by":[],"lacking":1}]','[]','[]',1796083201216564,1796688001216564,1796688001216564,NULL,'["ana"]');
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
	updated_at BIGINT NOT NULL, unread TEXT, abilities TEXT, tools TEXT, rewinds TEXT, reads_goal BOOLEAN, state_version INTEGER DEFAULT '1' NOT NULL, has_children BOOLEAN DEFAULT 0 NOT NULL, watched BOOLEAN DEFAULT 0 NOT NULL, version BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (seq), 
	UNIQUE (id)
);
INSERT INTO "signoff_runs" VALUES(1,'approval','paused',0,0,NULL,NULL,NULL,NULL,'"The approval"','"The approval"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,2,7,'6060b800271f91803d5127c5523e1c86aa4d7d5fb5622a9dbf7869eb77b356b4',NULL,NULL,NULL,NULL,1796083201053582,1796083201179963,NULL,NULL,NULL,NULL,0,0,0,0,8341330990138909036);
INSERT INTO "signoff_runs" VALUES(2,'verification','paused',0,0,NULL,NULL,NULL,NULL,'"The verification"','"The verification"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,4,'920573fbb47e18498e47d9b57a1c04a3ad27c52d60823793045a998c583e060d',NULL,NULL,NULL,NULL,1796083201131556,1796083201141698,NULL,NULL,NULL,NULL,0,0,0,0,5314308621786092448);
INSERT INTO "signoff_runs" VALUES(3,'question','paused',0,0,NULL,NULL,NULL,NULL,'"The question"','"The question"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,3,'031df504f7c004751048289521a8b60d0db2d96d9cb8a58da1bf50171da08072',NULL,NULL,NULL,NULL,1796083201146127,1796083201147873,NULL,NULL,NULL,NULL,0,0,0,0,7176636331160350056);
INSERT INTO "signoff_runs" VALUES(4,'outcome','paused',0,0,NULL,NULL,NULL,NULL,'"The outcome"','"The outcome"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'1d7f3f956ae84b5c56421cf1e51f0c85e237dc4d2ec2faba196976c4bffee08d',NULL,NULL,NULL,NULL,1796083201152688,1796083201161806,NULL,NULL,NULL,NULL,0,0,0,0,7561581499655924416);
INSERT INTO "signoff_runs" VALUES(5,'sample','finished',0,0,NULL,NULL,NULL,NULL,'"The sample"','"The sample"','[]',NULL,NULL,NULL,NULL,NULL,'{}',NULL,NULL,1,5,'600cd8f765981f7b9ad5894177ee0e7852a5de756f381fe482113ca7ca55893e',NULL,NULL,NULL,NULL,1796083201164617,1796083201178486,NULL,NULL,NULL,NULL,0,0,0,0,7737489427157025069);
INSERT INTO "signoff_runs" VALUES(6,'agent','paused',1,1,'agent',NULL,'support',NULL,'"Refund order F6"','"Refund order F6"','[{"text":"Be brief","by":"ana","priority":0}]','chat',NULL,NULL,NULL,NULL,'{}',NULL,NULL,4,6,'d0789e56c1900444cd7a68242a93dc85c34d115e86354e6ef903a7f67f6c6ef5',NULL,NULL,1796083201224348,NULL,1796083201198543,1796083201226505,NULL,NULL,NULL,NULL,NULL,0,0,0,8424822548438712044);
CREATE TABLE signoff_saved (
	run_id TEXT NOT NULL, 
	state TEXT NOT NULL, steps INTEGER, earlier TEXT, 
	PRIMARY KEY (run_id), 
	FOREIGN KEY(run_id) REFERENCES signoff_runs (id)
);
CREATE TABLE signoff_settings (
	version BIGINT NOT NULL
);
INSERT INTO "signoff_settings" VALUES(7216075763357860221);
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
INSERT INTO "signoff_state" VALUES('','911062216b2474fd70155a6a9a62147d',NULL,1,'f1c9f70b159127285baf1fa13949e58ab87126a81e1104c227e6f9d0e15b868f',1796083200749374,NULL);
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
INSERT INTO "signoff_steps" VALUES('approval',1,'call','ec5df6c492ce6df302c163652a310ba1',NULL,NULL,NULL,'done','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'18e88de1acff574a586593528a109a36','{"order":"订单-1","amount":5}',NULL,NULL,'[]',NULL,NULL,NULL,1,'380ae024693ed5a36ce8d8f6',NULL,'"refund 5 on 订单-1"',NULL,0,0,1796083201076669,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('approval',2,'call','c7a0602255142e2dd2d6dbb5fd2795dd',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'ab1519dc59eca87e0d1594bc3f56814d','{"order":"订单-1","amount":200}','{"order":"订单-1","amount":250}',NULL,'[]',NULL,NULL,'f8907b5af60111ee',0,NULL,NULL,NULL,NULL,0,0,1796083201113114,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('verification',1,'call','2ec97bfc6cc4a791f7e80ad76aa7abd7',NULL,NULL,NULL,'waiting','quote','bd6ed36f902b667ca5cacbde7d338419',0,'7215ae114bfa6d08a4d437a6fd7220e0','{"order":"B2","amount":30}',NULL,NULL,'[]',NULL,NULL,'447d3cb035ecba6a',1,'65f43982418df22ca062eb33',NULL,NULL,NULL,0,0,1796083201135410,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('question',1,'call','f873c142f44c2d56320389ec9ec4e824',NULL,NULL,NULL,'waiting','ask_person','bc259b8e06fb9e14469c83455ebcacc9',1,'066f71e5cf77c0f125fc733bcb5f938f','{"question":"Which order?","options":["C3","C4"]}',NULL,NULL,'[]',NULL,NULL,'347b776eca6fd110',0,NULL,NULL,NULL,NULL,0,0,1796083201147873,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('outcome',1,'call','d3e109c0022beaf62486439217c7ed0f',NULL,NULL,NULL,'unknown','transfer','b67cacdd200af73b3138a55116253ea9',0,'fb000ea0a943b22af1297f2b2ae3ef36','{"order":"D4","amount":40}',NULL,NULL,'[]',NULL,NULL,'5609861f9e04eb2b',1,'b502c35f0c2b9a2db30028e4',NULL,NULL,NULL,0,0,1796083201156702,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('sample',1,'call','fa81638e1558254e86c5d97223342786',NULL,NULL,NULL,'done','invoice','80bd0139a5574ed278db1223c9ae10cc',0,'7b5a426f387af914581dc6facf9cabad','{"order":"E5","amount":50}',NULL,NULL,'[]',NULL,NULL,NULL,1,'4ebc0e529a8dacaadabd86bd',NULL,'"invoice 50 on E5"',NULL,0,0,1796083201171300,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',1,'message','goal',NULL,'{"role":"user","content":"Refund order F6"}',NULL,NULL,NULL,NULL,0,NULL,'{"tools":["2c9d9bab0fe160ff8ad640d78e74a8f6"]}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083201198543,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',2,'message','reply1',NULL,'{"role":"assistant","tool_calls":[{"id":"call_0_0","type":"function","function":{"name":"refund","arguments":"{\"order\": \"F6\", \"amount\": 600}"}}],"content":null}',NULL,NULL,NULL,NULL,0,NULL,'{}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083201216564,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',3,'call','2.0',NULL,NULL,NULL,'waiting','refund','2c9d9bab0fe160ff8ad640d78e74a8f6',0,'f490c336154d1d9e6698a974e0140cce','{"order":"F6","amount":600}',NULL,NULL,'[]',NULL,NULL,'a084b937b28b2107',0,NULL,NULL,NULL,NULL,0,0,1796083201216564,NULL,NULL,NULL,NULL);
INSERT INTO "signoff_steps" VALUES('agent',4,'message',NULL,NULL,'{"role":"user","content":"Be brief"}','ana',NULL,NULL,NULL,0,NULL,'{"note":"guidance","priority":0,"source":null}',NULL,NULL,'[]',NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,1796083201224348,NULL,NULL,NULL,NULL);
CREATE TABLE signoff_tools (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	saved_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "signoff_tools" VALUES('2c9d9bab0fe160ff8ad640d78e74a8f6','refund','{"name":"refund","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"refund","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083201076669);
INSERT INTO "signoff_tools" VALUES('bd6ed36f902b667ca5cacbde7d338419','quote','{"name":"quote","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"quote","type":"object"},"returns":{"type":"string"},"review":false,"verify":true,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083201135410);
INSERT INTO "signoff_tools" VALUES('bc259b8e06fb9e14469c83455ebcacc9','ask_person','{"name":"ask_person","title":null,"description":null,"parameters":{"enum":["C3","C4"]},"returns":null,"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":true,"key":null,"question":true}',1796083201147873);
INSERT INTO "signoff_tools" VALUES('b67cacdd200af73b3138a55116253ea9','transfer','{"name":"transfer","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"transfer","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":0.0,"reviewers":null,"timeout":null,"idempotent":false,"key":null,"question":false}',1796083201156702);
INSERT INTO "signoff_tools" VALUES('80bd0139a5574ed278db1223c9ae10cc','invoice','{"name":"invoice","title":null,"description":null,"parameters":{"additionalProperties":false,"properties":{"order":{"title":"Order","type":"string"},"amount":{"title":"Amount","type":"number"}},"required":["order","amount"],"title":"invoice","type":"object"},"returns":{"type":"string"},"review":false,"verify":false,"sample":1.0,"reviewers":null,"timeout":null,"idempotent":false,"key":"args.order","question":false}',1796083201171300);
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
CREATE INDEX signoff_deliveries_status ON signoff_deliveries (status, channel, seq);
CREATE INDEX signoff_deliveries_due ON signoff_deliveries (channel, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_deliveries_review ON signoff_deliveries (review_id) WHERE review_id IS NOT NULL;
CREATE INDEX signoff_deliveries_run ON signoff_deliveries (run_id);
CREATE UNIQUE INDEX signoff_events_chain ON signoff_events (run_id, number);
CREATE INDEX signoff_grants_conversation ON signoff_grants (conversation, tool);
CREATE INDEX signoff_handovers_due ON signoff_handovers (channel, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX signoff_handovers_review ON signoff_handovers (review_id);
CREATE INDEX signoff_handovers_instance ON signoff_handovers (instance);
CREATE INDEX signoff_runs_waking ON signoff_runs (agent, wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX signoff_runs_status ON signoff_runs (status, seq);
CREATE INDEX signoff_runs_conversation ON signoff_runs (conversation, seq) WHERE conversation IS NOT NULL;
CREATE INDEX signoff_runs_leased ON signoff_runs (agent, lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX signoff_runs_parent ON signoff_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE UNIQUE INDEX signoff_users_subject ON signoff_users (subject) WHERE subject IS NOT NULL;
CREATE INDEX signoff_credentials_user ON signoff_credentials (user_id);
CREATE INDEX signoff_memberships_user ON signoff_memberships (user_id);
CREATE UNIQUE INDEX signoff_reviews_one_blocks_a_step ON signoff_reviews (run_id, step) WHERE status = 'pending' AND kind != 'sample';
CREATE INDEX signoff_reviews_assignee ON signoff_reviews (assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX signoff_reviews_precedents ON signoff_reviews (tool, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_reviews_status ON signoff_reviews (status, seq);
CREATE INDEX signoff_reviews_run ON signoff_reviews (run_id, seq);
CREATE INDEX signoff_reviews_due ON signoff_reviews (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX signoff_reviews_asked ON signoff_reviews (agent, ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX signoff_reviews_closed ON signoff_reviews (closed_at, seq) WHERE closed_at IS NOT NULL;
CREATE INDEX signoff_steps_calls ON signoff_steps (tool, created_at, review_id, run_id) WHERE tool IS NOT NULL;
CREATE INDEX signoff_steps_claimed ON signoff_steps (claim_until) WHERE claim_until IS NOT NULL;
CREATE UNIQUE INDEX signoff_steps_key ON signoff_steps (run_id, "key") WHERE key IS NOT NULL;
CREATE INDEX signoff_memberships_folded ON signoff_memberships (folded);
COMMIT;
