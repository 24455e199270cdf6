import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { parenthesizeFunctions } from '../../../scripts/build/eager-functions.ts';

test.each([
  ['hoisted declarations', 'const a=f();function f(){return g.name}function g(){}a'],
  ['a declaration in first position', 'function f(){return this}typeof f()'],
  ['generators and async functions', 'function*f(){yield 1}async function g(){}[...f()]+typeof g().then'],
  ['nested arrows', 'const f=a=>b=>c=>a+b+c;f(1)(2)(3)+f.name'],
  ['object methods and accessors', 'const o={m(){return 1},get g(){return 2},f:function(){return 3}};o.m()+o.g+o.f()'],
  ['private members', 'class A{#x=1;#p(){return 2}m(){return this.#x+this.#p()}}new A().m()'],
  ['non-enumerable methods', 'class A{m(){}}const k=[];for(const n in new A)k.push(n);k.length'],
  ['`super`', 'class A{m(){return 1}}class B extends A{m(){return super.m()+1}}new B().m()'],
  ['a static initializer that calls a later method', 'class A{static x=new A().m();m(){return 5}}A.x'],
  [
    'methods with the names of modifiers',
    'class A{get(){return 1}static(){return 2}async*set(){}}new A().get()+new A().static()',
  ],
  ['a method with the name of a function', 'function m(){return 7}class A{m(){return m()}}new A().m()'],
  ['a field before a method', 'class A{f=()=>this.m();m(){return 4}}new A().f()'],
  ['non-ASCII text before a function', 'const s="😀é";function f(){return s}f()'],
])('the behavior of %s does not change', (_name, body) => {
  const code = `"use strict";${body}`;
  const converted = parenthesizeFunctions(code);
  expect(converted).not.toBe(code);
  expect(runInNewContext(converted)).toEqual(runInNewContext(code));
});

test('declarations, arrows and methods become function expressions in parentheses', () => {
  const converted = parenthesizeFunctions('"use strict";function f(){}const g=()=>1;class A{m(){}}');
  expect(converted).toContain('var f=(function(){})');
  expect(converted).toContain('g=(()=>1)');
  expect(converted).toContain('"m",(function m$method(){})');
});
