"""One known answer of each kind, in the format of the vector file tabby.json.

They are outputs of Christopher Taylor's code: catid/tabby at commit 0c50671, folder tabby-mobile.
Its generator was replaced by given bytes, or, for Cymric's own answers, left without its clock,
thread and counter inputs. Strings are hexadecimal bytes, except the decimal k1 and k2.
"""

STATED = {
    "fp2": [
        {
            "a": "fac4d9000933b7f8411c11d9796b8f6f0e83fe5c264c1c700b838ca583ee940d",
            "b": "0300000000000000000000000000000000000000000000000000000000000000",
            "add": "fdc4d9000933b7f8411c11d9796b8f6f0e83fe5c264c1c700b838ca583ee940d",
            "sub": "f7c4d9000933b7f8411c11d9796b8f6f0e83fe5c264c1c700b838ca583ee940d",
            "mul": "f04e8d021b9925eac554338b6d42ae4e2a89fb1673e454502289a5f08acbbe28",
            "sqr": "4de6ee3f9d9e3573a267501e6dbf6f0c7b0ca567d9987442cf154b2997303028",
            "inv": "ff73ae2d8f6fd9a8f80a8aae8355d62f4f54ec3734b41bdaa2843bbedc855915",
            "sqrt": "8292b3720341d9892242415eb9a122025c669e055613c872108da1076a36ec63",
            "sqrt_is_root": True,
            "mul_u": "e706b5a4eb19528178b5950c70e8895117cbd6ba55cbefd858222a248148b90a",
            "chi": 1,
        },
    ],
    "mod_q": [
        {
            "in": (
                "45b0976a6cbf545152cd34c6b49a1cfe9a8b8e7c81408457caf1a73a8b44e6f5"
                "26bbfc8a7e2575e96022b7887d72edc66179c5c4ec2fb1e41a08a759672d148d"
            ),
            "out": "8791834d33fd01b8516245ff8561cc4633c22a43d9fab86ba4984c023fe43e04",
        },
    ],
    "mul_mod_q": [
        {
            "x": "44c71023d96a34e250e0424bdafdd6a8487c8227657f5095abeb6b1b0515bd0c",
            "y": "0200000000000000000000000000000000000000000000000000000000000000",
            "z": "6049820417b31bab8035d5081208b47a22bc0072302d982f201afd5fbb700307",
            "out": "9ed467e901b74dd27ae6a11d9ddb1580b4b405c1fa2b395a77f1d496c59a7d00",
        },
    ],
    "decompose": [
        {
            "k": "44c71023d96a34e250e0424bdafdd6a8487c8227657f5095abeb6b1b0515bd0c",
            "k1": "-3427261694577448350944140566334144701",
            "k2": "-36507930432625364569267069571516347240",
        },
    ],
    "mul_gen": [
        {
            "k": "44c71023d96a34e250e0424bdafdd6a8487c8227657f5095abeb6b1b0515bd0c",
            "kG": (
                "4e9dbca961a8c3b08e632d0c60e9103244f512832637ae1f3b2a0c2a579e3835"
                "9d8f88ab5c60553a17d5d33fa6697830599cc88e6cc0260bec4c3d6ece3ea557"
            ),
            "4kG": (
                "cad489ef32213508f6b2a19a0362aa7595a0463ce1e1f3f5134e8c89ae38fb67"
                "2dc9d2c6a581dbb6f289b7a28eaac64d2f44f0a716f1533bcd93c4d1b7232c29"
            ),
        },
    ],
    "mul": [
        {
            "k": "44c71023d96a34e250e0424bdafdd6a8487c8227657f5095abeb6b1b0515bd0c",
            "P": (
                "601d3ad689144e2758e97d453762e9697001f98f071e6c7e04bbb6c98b5d0c36"
                "0314b8078f0a01b3f815f82dad47565093244a4e655c205e43e70b65bd45c32a"
            ),
            "4kP": (
                "71d52ae90fbe85894dcef6b59fe5c318739e62e70492209e8460875c6e91b229"
                "3aa73e7f5a8d8af6566768ff278e5f2b090add8f1b80720e474c04659aed4b3e"
            ),
        },
    ],
    "simul_gen": [
        {
            "a": "0200000000000000000000000000000000000000000000000000000000000000",
            "b": "44c71023d96a34e250e0424bdafdd6a8487c8227657f5095abeb6b1b0515bd0c",
            "Q": (
                "601d3ad689144e2758e97d453762e9697001f98f071e6c7e04bbb6c98b5d0c36"
                "0314b8078f0a01b3f815f82dad47565093244a4e655c205e43e70b65bd45c32a"
            ),
            "4aG+4bQ": (
                "0a2d33bb657bdd6927e37484d22e5b33d1045abcef1eb2bf7b37f433c2e0a026"
                "258cc41a01ee598c1f3db0150ec82314e23240ca31e45ddba371efaa775f9561"
            ),
        },
    ],
    "simul": [
        {
            "a": "44c71023d96a34e250e0424bdafdd6a8487c8227657f5095abeb6b1b0515bd0c",
            "P": (
                "601d3ad689144e2758e97d453762e9697001f98f071e6c7e04bbb6c98b5d0c36"
                "0314b8078f0a01b3f815f82dad47565093244a4e655c205e43e70b65bd45c32a"
            ),
            "b": "0200000000000000000000000000000000000000000000000000000000000000",
            "Q": (
                "965fce06396b5c3af3175db52745471af48107747a7965544f5ec374b7ef805e"
                "f34787190091588d32725f7a7fcf0024197d119cef656a13f1d5eb829c0b4a51"
            ),
            "4aP+4bQ": (
                "04177b72d83cad307198c6c6a56f157d9a719f4a9f48d2c789ca6fda8855575c"
                "cb7d9221474a030d864fce24eae24111c7383472b89d47a4043d078428ca2d09"
            ),
        },
    ],
    "elligator": [
        {
            "in": "a8245e371c25eb7ec253b7e3da16b6e959d6703fb90b03907f48c736573c916c",
            "decoded": (
                "5eb0b8f2f826f3eecd0389b00a44ec6ac77f7cc5e4027fa5cd381069c8cceb17"
                "0a23055f749a77a785152685905eac15bef32bedf9f383e348158c050d71806d"
            ),
            "E_affine": (
                "4f855418703f8db7c41f2f4c13dbee43e3461eb0ff90d183f46003e89e1f2e2a"
                "6899a70d62d59f064cc8cafe0f70af7f26e71f8ea92ce1817a1fb02ce9fd6b02"
            ),
            "E_extended": (
                "c112d0626e87380516865383ffced66524c7358277f193d45663056440dc4127"
                "43d218eaa9feecc4a416d856001fa93abd362ed5de7bdd7fb627a9d93ed0d154"
                "73e5d1d7239fb1e1f7d7c164bff89f1921d3b75f730b6924a2da76fe08908d71"
                "3f03ea77a0d6c256213bc4ef1d45882d39cf75f8d5d9d31baf268cd8d030f777"
            ),
        },
    ],
    "lyra": [
        {
            "pw": (
                "301a54040459616e4690755ddbde2ddc2b26a26de72c39ae1df75f5f1775e843"
                "5f155370d563d0d218c32d15d50df7a494a4e23dfd7db6065cbafc4b1dc40742"
            ),
            "salt": "097569dcd55419e9e418aad4ab645612",
            "t": 3,
            "cols": 16,
            "rows": 7,
            "out": (
                "a5140b948692f329a5b6a03482c26ab3ca8c53d1d0d092cd7168e0b06dd29c21"
                "5af2402bad50e186bd5c437cdb1346d014423b5b5461f32cedc0e7046bff42c1"
            ),
        },
    ],
    "cymric": [
        {
            "state": (
                "c12d433535b7328ad65697012a3a841b67a5711d97bc5c1dd1ebec059316346e"
                "2538985731f9d0c5ea2683ab2f7ba4ad3bedd9b19c21f14821bbf7e8b4440256"
            ),
            "calls": [
                {
                    "out": "8a0ae809402ac1fb78ef92717c04a0c9",
                    "state_after": (
                        "48d92cb2e9411baa14a231892caf5a87e24c1ed5568ac9ab1310e452df71de41"
                        "078db4baaa74b2d1f2ab7160a66f5075f621d339807c13e1cc5b950d0cb63e17"
                    ),
                },
                {
                    "out": (
                        "e6e31db3332ecf03525b5dbbf1d205534c28553cd3d1312f44fac98d8d3e2819"
                        "5bf8a19314ca1cef82e7fb13d30ca8ae45f3e2709a66a27c8b0f44c86d41cddb"
                    ),
                    "state_after": (
                        "1b947d149ce02984447daa6ec5317ff6084573afb18ae79c4e0b6f9953de9e52"
                        "d87370b2980fe728a9f98df5a50a66615c7f1ff9508782ce1849b0e8c43c2836"
                    ),
                },
            ],
        },
    ],
    "exchange": [
        {
            "inputs": {
                "username": "6361746964",
                "realm": "6578616d706c652e6f7267",
                "password": "70617373776f726431",
                "salt": "2042b1dcd95d7abe3cce91f182347bf7",
                "x_random": (
                    "9e8ac2e3930c79142ec4b8f840700b31a9bee7c2bdd15ee3fab726724ab94903"
                    "fb27b68ed8f4c3255b8892e98f69dad5bd93cf47bd990fd230f3805ca6a60846"
                ),
                "y_random": (
                    "bd40e27b1d44b5cb50d06ccbe312b88a1813a28b52b32c690742000fb8f13c3f"
                    "612c75fe0e4644df5479a49e50b09471ae286702a8015ad8f6e966bec8dd14da"
                ),
                "server_public": (
                    "edbebbdafb9e420c5633948725acaa11bbd20ce8ce370e646b7fc231fc6ff20c"
                    "2d7ae7ed5d1ea82ed14f5d417fdc4b0b93ef21e83f0a1a592f1fdce83dc4db72"
                ),
            },
            "intermediates": {
                "pw_hash": (
                    "a4f9b88d6b4241ad531092df9166ebc733547e8643918f50a9bb2835ff155b03"
                    "8ac58602a6452de1a56456bff3fcb00b32acad235c3435ffd49c793b044e7f85"
                ),
                "lyra_out": (
                    "cf279bf5c164a6750c6512ead384343ae67b0e649ff6ba7e14c150dfd5b78894"
                    "85d9c1995c1e0c42995ea1f16f84fcbb7de544fcb7c4a47bd6eac90071f58805"
                ),
                "v": "bf9fd319fdb372c6df326527c5ac95b84c781baf09793fdc2da32c9277ce0102",
                "e": "31fe31ea98d55b3219aa1d221cb4f8cf18fd3a187de469176459039eb69aab14",
                "E_extended": (
                    "0949c764b6544dbdf45d1631f9daeb645d96ee5d2e012e6c9994f5763bc7df2c"
                    "3603c36943cafbb55f48d3420139e219ef65ba2cf3062f42bae36ce8a8c2d610"
                    "dba753839bdbf29b833d039fda4f4316417ab1f57decc12476b05812c3e1ae0d"
                    "849f76bb010b8e82c910d8f59ee047637177f1962fdc0a007adc515667e9b619"
                ),
                "h": "ec1573e723b89536b6b2ca50b964accff02d784bc64023e3f3bd9f2279547b0f",
                "Z": (
                    "18ccabd68a947d2fe834c7796c2b8450415123a0e4fd0d218eb8da97d6b17e73"
                    "67a5b771eb43fec745f0b4d87d50985fe07c454d472db3cb2313ec5c2132606d"
                ),
            },
            "outputs": {
                "verifier": (
                    "685889dad549898e9d0c83a241b1e43524a2a6d5d06bfe604573ed0c8986794e"
                    "c56a4dc92b7b4d28cb5f820815102950c87b2385fd06362f19bb84112c09f337"
                    "2042b1dcd95d7abe3cce91f182347bf7"
                ),
                "challenge": (
                    "fb723e4c48beb82ae11f2b639b3b843d2ff13d1c43e0249be74acc5e02595214"
                    "dcaff9c6dd4d45f8238136a4f449fe0bb4ea06709c88678ea988119151ef3b5e"
                    "2042b1dcd95d7abe3cce91f182347bf7"
                ),
                "client_proof": (
                    "a6db61f4a50648fc06703c2d4978ab23a190116dd83e7bb7d19221ea88e89604"
                    "9b848a70898668b066768fcfe31e4a1d862d7343412325f4a89272a2edde090e"
                    "bde4b97c45626f59477aa84812e43327a218fbfe63d514db8625a57c219baddb"
                ),
                "server_proof": "9bb4325de67d720fb509698664ee5374b55d345fd7c41c8e78243383cd8e35c4",
            },
        },
    ],
}
