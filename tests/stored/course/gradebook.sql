BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('c097c85797ef487299a0c3b4acd2cc07','20_toy','2027-01-15 17:00:00.000000','svm');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('fa42695e2ce14120829042b3b47acc58','test_double','86a4833d1e154efda73966f219fcfe7a','GradeCell');
INSERT INTO "base_cell" VALUES('57c88f85caa34fe4883c8f692f2ce641','test_square','86a4833d1e154efda73966f219fcfe7a','GradeCell');
INSERT INTO "base_cell" VALUES('4ac18ed3b63544d6ad608cd385089062','why','86a4833d1e154efda73966f219fcfe7a','GradeCell');
INSERT INTO "base_cell" VALUES('ab27f75914b84f3fa7acb5d29ba19440','when','86a4833d1e154efda73966f219fcfe7a','GradeCell');
INSERT INTO "base_cell" VALUES('0a17bd5cfa42456689c653edb924c1cc','double','86a4833d1e154efda73966f219fcfe7a','SolutionCell');
INSERT INTO "base_cell" VALUES('8590ed0d8cf74b849f932c62d689dd42','square','86a4833d1e154efda73966f219fcfe7a','SolutionCell');
INSERT INTO "base_cell" VALUES('3d12c1476e714f34b8f52b912cfc8f57','why','86a4833d1e154efda73966f219fcfe7a','SolutionCell');
INSERT INTO "base_cell" VALUES('f115b38b4c7d4b5c98ff2729dd3467b4','when','86a4833d1e154efda73966f219fcfe7a','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('1e54302d334b47c5ad82a1db28c79c4f','9405fd26358b49a0926009af51c94da7','f115b38b4c7d4b5c98ff2729dd3467b4','No response.',NULL);
INSERT INTO "comment" VALUES('7f8cda621c2043af9e300c7076b156a9','9405fd26358b49a0926009af51c94da7','3d12c1476e714f34b8f52b912cfc8f57',NULL,'Name the signs.');
INSERT INTO "comment" VALUES('49d37762bdc749b7997364d6d3c6f7c2','9405fd26358b49a0926009af51c94da7','0a17bd5cfa42456689c653edb924c1cc',NULL,NULL);
INSERT INTO "comment" VALUES('f816a0af89d24a3daf651f90a295fd33','9405fd26358b49a0926009af51c94da7','8590ed0d8cf74b849f932c62d689dd42',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('svm');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('a31479a14338461f9845458db37b7ff9','9405fd26358b49a0926009af51c94da7','57c88f85caa34fe4883c8f692f2ce641',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9b12e1d4605945f58fed7eb15392f02b','9405fd26358b49a0926009af51c94da7','fa42695e2ce14120829042b3b47acc58',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1e02fad220d74ced8e70c0bf54185377','9405fd26358b49a0926009af51c94da7','ab27f75914b84f3fa7acb5d29ba19440',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('dbd721eec88445268f5d52905854aa7f','9405fd26358b49a0926009af51c94da7','4ac18ed3b63544d6ad608cd385089062',NULL,0.5,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('fa42695e2ce14120829042b3b47acc58',2.0,'code');
INSERT INTO "grade_cells" VALUES('57c88f85caa34fe4883c8f692f2ce641',2.0,'code');
INSERT INTO "grade_cells" VALUES('4ac18ed3b63544d6ad608cd385089062',1.0,'markdown');
INSERT INTO "grade_cells" VALUES('ab27f75914b84f3fa7acb5d29ba19440',1.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('86a4833d1e154efda73966f219fcfe7a','20_toy','c097c85797ef487299a0c3b4acd2cc07','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('0a17bd5cfa42456689c653edb924c1cc');
INSERT INTO "solution_cells" VALUES('8590ed0d8cf74b849f932c62d689dd42');
INSERT INTO "solution_cells" VALUES('3d12c1476e714f34b8f52b912cfc8f57');
INSERT INTO "solution_cells" VALUES('f115b38b4c7d4b5c98ff2729dd3467b4');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('a22adf2be5764dd2877df3eb4d5f74d2','setup','code',1,'import numpy as np

from course_svm import check

X = 3','69d0da0c9f528ec35a5de610ddc22b89','86a4833d1e154efda73966f219fcfe7a');
INSERT INTO "source_cell" VALUES('13b4c747f1b94a76905a4c7f2878d6b7','double','code',0,'def double(x):
    # YOUR CODE HERE
    raise NotImplementedError()','c057dcaa0110547c0d8860f1f6bbe486','86a4833d1e154efda73966f219fcfe7a');
INSERT INTO "source_cell" VALUES('31b2d268f3504f4bb4c91c7cc31f5ea9','test_double','code',1,'check("double", double)
### BEGIN HIDDEN TESTS
check("double", double, hidden=True)
### END HIDDEN TESTS','031fde4e86da6df221e822374ae1450d','86a4833d1e154efda73966f219fcfe7a');
INSERT INTO "source_cell" VALUES('f34db3f2388543f5a167be7c6d5d5404','square','code',0,'def square(x):
    # YOUR CODE HERE
    raise NotImplementedError()','70386027f04d045b2d7be9751bcbb8e1','86a4833d1e154efda73966f219fcfe7a');
INSERT INTO "source_cell" VALUES('7758e8c87a724116b9d440b3061ded61','test_square','code',1,'check("square", square)
### BEGIN HIDDEN TESTS
check("square", square, hidden=True)
### END HIDDEN TESTS','930393c3d4dc3ffc6c7bb5e3147050e3','86a4833d1e154efda73966f219fcfe7a');
INSERT INTO "source_cell" VALUES('1414a012f7d6475d8b1cd367562ebea1','why','markdown',0,'YOUR ANSWER HERE','07e591c1be902671db27cce6ed9dcbd1','86a4833d1e154efda73966f219fcfe7a');
INSERT INTO "source_cell" VALUES('4c97f6d31fab45208f171c4bddd42770','when','markdown',0,'YOUR ANSWER HERE','34d2bffcc6ceb29f619ef21af554c270','86a4833d1e154efda73966f219fcfe7a');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('studentgenerated_101',NULL,NULL,NULL,'101');
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('c0ce64d65f68413ba2317f2096f723a4','c097c85797ef487299a0c3b4acd2cc07','studentgenerated_101',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('9405fd26358b49a0926009af51c94da7','c0ce64d65f68413ba2317f2096f723a4','86a4833d1e154efda73966f219fcfe7a',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
